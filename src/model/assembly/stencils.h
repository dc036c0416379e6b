// Stencils of one kernel, arranged for SIMD and for threads.
//
// They are sorted by their lowest node and taken LANES at a time as batches; the last batch is
// padded with its last stencil. Runs of batches are coloured so that no two runs of a colour share
// a node. Threads take the runs of one colour at a time, and so every sum has one fixed order.
#pragma once

#include "base/buckets.h"
#include "parallel/block_matrix.h"
#include "physics/kernel.h"

// Of all the stencils of a run together, repeats included.
enum { RUN_NODES = 512 * LANES * 6 };

typedef struct {
    Scope *scope;
    int size, constant_count, threads;
    int run_batches;
    Index owned; // nodes of the rank
    Index count, batch_count, run_count;
    Index *nodes;    // `size` for each stencil
    Index *origin;   // each stencil's place in the list that it came from
    Wide *constants; // `constant_count` for each batch
    int color_count;
    Buckets runs_by_color;
    Index *sequence;      // of the runs, for a lone thread
    Buckets nodes_of_run; // each once, rising
    uint16_t *places;     // of each of `nodes` in its run's list, times LANES
    Index *slots;         // size × size for each stencil, once a Hessian has been asked for
} Stencils;

// Keeps those of the listed stencils that touch an owned node. Their constants are zero.
Stencils *stencils_create(Scope *scope, const Kernel *kernel, const Index *nodes, Index count,
                          Index owned, int threads);

// Has the kernel work out the constants of stencil k.
void stencils_prepare(Stencils *stencils, Index k, const Kernel *kernel, const double *parameters,
                      const RestShape *rest);
void stencils_set_constant(Stencils *stencils, Index k, int constant, double value);
void stencils_set_constants(Stencils *stencils, Index k, int first, int count,
                            const double *values);

static inline double stencils_constant(const Stencils *stencils, Index k, int constant) {
    return stencils->constants[k / LANES * stencils->constant_count + constant][k % LANES];
}

// Calls visit(context, run) for every run, on threads that never share a node.
void stencils_visit(const Stencils *stencils, void (*visit)(const void *context, Index run),
                    const void *context);

static inline Index run_end(const Stencils *stencils, Index run) {
    const Index end = (run + 1) * stencils->run_batches;
    return end < stencils->batch_count ? end : stencils->batch_count;
}

// The lanes of a batch that are not padding.
static inline int batch_lanes(const Stencils *stencils, Index batch) {
    const Index left = stencils->count - batch * LANES;
    return left < LANES ? left : LANES;
}
