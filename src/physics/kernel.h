// A kernel evaluates one kind of energy, or of damping, on a batch of LANES stencils. It sees
// numbers only: no mesh, no MPI, no matrix.
#pragma once

#include "base/vec3.h"
#include "base/wide.h"
#include "physics/material.h"

enum { MAX_NODES = 10, MAX_CONSTANTS = 40 };

// A stencil's vertices come first among its nodes. Any others hold the angles of its edges.
typedef struct {
    Vec3 at[MAX_NODES];   // the vertices
    Vec3 pick[MAX_NODES]; // of a node of angles: its displacement times this is the edge's angle
    Vec3 uv[3];           // a triangle's texture coordinates, or zero
} RestShape;

typedef struct {
    WideVec u[MAX_NODES];     // displacements
    WideVec v[MAX_NODES];     // velocities, for kernels that read them
    const double *parameters; // the material's
    const Wide *constants;    // from prepare()
    double damping;           // Rayleigh's factor on the stiffness
    double velocity_rate;     // dv/du

    // Of solids, whose kernels may wrap one another and change these on the way in.
    Wide mean_stress;     // which adds to the energy density, times the material's own dilatation
    const Kernel *kernel; // the one that is called
    const Wide *memory;   // its own constants among `constants`
    Moduli moduli;
    double step; // since the memory was brought up to date
} Batch;

enum { GROUP_BATCHES = 8 };

// Whole batches, GROUP_BATCHES at a time, with their nodes as physics/corners.h has them.
typedef struct {
    int count;
    Moduli moduli;
    const double *constants;
    const uint16_t *places;
    const double *u;
    double *sums;
} Groups;

// at[m][n] is the derivative of node m's gradient by node n's displacement. Only m ≤ n is filled.
typedef struct {
    WideMat at[MAX_NODES][MAX_NODES];
} Blocks;

// Cauchy's stress, Green's strain, and a shell's bending moment per length.
typedef enum { TENSOR_STRESS, TENSOR_STRAIN, TENSOR_MOMENT, TENSORS } Tensor;

struct Kernel {
    int nodes, constant_count;
    // What one stencil needs to remember of its rest shape. Damping kernels have none.
    void (*prepare)(const double *parameters, const RestShape *rest, double *constants);
    // Gives the energy and its gradient, the negative of the force. Damping has no energy.
    // A state that the model forbids gives NaN.
    Wide (*gradient)(const Batch *batch, WideVec *gradient);
    // The exact Hessian, or with `convex` a positive semi-definite one near it. Damping gives the
    // symmetric part of its tangent.
    void (*hessian)(const Batch *batch, bool convex, Blocks *blocks);
    bool reads_velocity;

    // The rest are optional, and for cells.
    void (*sum_gradients)(const Groups *groups); // does what `gradient` does, but faster
    WideMat (*tensors[TENSORS])(const Batch *batch);
    Wide (*stretch)(const Batch *batch); // the largest principal one, less 1
    // The last constants may be a memory, which starts at zero. This gives it after a step.
    int memory_count;
    void (*remember)(const Batch *batch, Wide *memory);

    // Of a solid's.
    const Kernel *inner;  // which it wraps
    const Prony *prony;   // by which it relaxes
    bool is_small_strain; // it takes sym(H) for the strain
};

// The fields of a Kernel, for functions called name_gradient and name_hessian.
#define FUNCTIONS(name) .gradient = name##_gradient, .hessian = name##_hessian
#define DAMPING_KERNEL(nodes, name)                                                                \
    { nodes, FUNCTIONS(name), .reads_velocity = true }

ALWAYS_INLINE WideVec constant_vector(const Batch *batch, int first) {
    const Wide *constants = batch->constants + first;
    return (WideVec){{constants[0], constants[1], constants[2]}};
}

static inline void store_vector(double *constants, Vec3 vector) {
    for (int i = 0; i < 3; i++)
        constants[i] = vector.at[i];
}

// √(1 + 2 E) − 1 for a principal Green strain E, without cancellation.
ALWAYS_INLINE Wide stretch_less_one(Wide green) {
    return 2 * green / (1 + wide_sqrt(wide_max(1 + 2 * green, wide(0))));
}

// Side k of a triangle lies opposite corner k, and runs as the triangle is wound.
static inline int side_start(int side) {
    return (side + 1) % 3;
}

static inline int side_end(int side) {
    return (side + 2) % 3;
}

// No internal energy changes with a translation, so node 0's share follows from the others'.
ALWAYS_INLINE void balance_gradient(int nodes, WideVec *gradient) {
    WideVec sum = gradient[1];
    for (int n = 2; n < nodes; n++)
        sum = wide_add(sum, gradient[n]);
    gradient[0] = wide_scale(wide(-1), sum);
}

static inline void clear_blocks(int nodes, Blocks *blocks) {
    for (int m = 0; m < nodes; m++)
        for (int n = m; n < nodes; n++)
            blocks->at[m][n] = (WideMat){0};
}

ALWAYS_INLINE void balance_blocks(int nodes, Blocks *blocks) {
    WideMat own = {0};
#pragma GCC unroll 5
    for (int n = 1; n < nodes; n++) {
        WideMat first = mat_scale(wide(-1), blocks->at[1][n]);
#pragma GCC unroll 4
        for (int m = 2; m < nodes; m++)
            first = mat_add_scaled(first, wide(-1),
                                   m <= n ? blocks->at[m][n] : mat_transpose(blocks->at[n][m]));
        mat_store(&blocks->at[0][n], first);
        own = mat_add_scaled(own, wide(-1), first);
    }
    mat_store(&blocks->at[0][0], own);
}
