// The assembly loop: gathers a batch, calls its kernel, and scatters the result.
#pragma once

#include "model/assembly/stencils.h"
#include "model/term.h"

// A kernel on a set of stencils. Several may share the stencils and their constants.
typedef struct {
    const Kernel *kernel;
    Stencils *stencils;
    const double *parameters;
    double damping;   // Rayleigh's factor, for a damping kernel
    double *energies; // of each run
    Moduli moduli;    // of a solid
    double step;      // that a kernel with a memory is within, or 0
} Assembly;

Assembly *assembly_create(Scope *scope, const Kernel *kernel, Stencils *stencils,
                          const double *parameters, double damping);

// Makes an Assembly a Term.
extern const TermType assembly_term;
double assembly_gradient(void *self, const Point *point, Vec3 *gradient);
void assembly_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix);
Cliques assembly_cliques(const void *self);

// Adds a third of the trace of each node's own block of the Hessian.
void assembly_add_stiffness(const Assembly *assembly, const Point *point, double *stiffness);

// The memory of a kernel is its last constants.
static inline int first_remembered(const Kernel *kernel) {
    return kernel->constant_count - kernel->memory_count;
}

// Has an Assembly's kernel bring the memory in its constants to u, which has the ghosts' values.
void assembly_remember(void *self, const Vec3 *u);
