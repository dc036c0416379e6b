// A thread's copy of the nodes of one run of batches, which stays in the nearest cache.
#pragma once

#include "model/assembly/assembly.h"
#include "physics/corners.h"

_Static_assert(LANES *RUN_NODES <= UINT16_MAX, "Stencils.places has 16 bits");

typedef struct {
    const Assembly *assembly;
    Index first, end; // of the batches
    const Index *nodes;
    Index node_count;
    bool reads_velocity; // else the batch has none
    Batch batch;         // with what all batches share filled in
    Wide u[RUN_NODES], v[RUN_NODES];
} Window;

static inline void window_copy(const Window *window, const Vec3 *field, Wide *copy) {
    for (Index k = 0; k < window->node_count; k++) {
        const Vec3 value = field[window->nodes[k]];
        copy[k] = (Wide){value.x, value.y, value.z};
    }
}

static inline void window_open(Window *window, const Assembly *assembly, const Point *point,
                               Index run) {
    const Buckets *nodes = &assembly->stencils->nodes_of_run;
    window->assembly = assembly;
    window->first = assembly->stencils->run_batches * run;
    window->end = run_end(assembly->stencils, run);
    window->nodes = nodes->values + nodes->first[run];
    window->node_count = nodes->first[run + 1] - nodes->first[run];
    window->batch = (Batch){.parameters = assembly->parameters,
                            .damping = assembly->damping,
                            .velocity_rate = point->velocity_rate,
                            .kernel = assembly->kernel,
                            .moduli = assembly->moduli,
                            .step = assembly->step + point->lag};
    window_copy(window, point->u, window->u);
    window->reads_velocity = assembly->kernel->reads_velocity && point->v;
    if (window->reads_velocity)
        window_copy(window, point->v, window->v);
}

// Completes a copy of window->batch. `size` is the stencils'.
ALWAYS_INLINE void window_gather(const Window *window, Index batch, int size, Batch *input) {
    const Stencils *stencils = window->assembly->stencils;
    const uint16_t *places = stencils->places + size * LANES * batch;
    input->constants = stencils->constants + stencils->constant_count * batch;
    input->memory = input->constants + stencils->constant_count - input->kernel->memory_count;
    prefetch_constants(input->constants, 0, 5);
    gather_corners(window->u, places, size, input->u);
    if (window->reads_velocity)
        gather_corners(window->v, places, size, input->v);
}

static inline const Batch *window_batch(Window *window, Index batch) {
    window_gather(window, batch, window->assembly->stencils->size, &window->batch);
    return &window->batch;
}
