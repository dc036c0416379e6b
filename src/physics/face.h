// A triangle that a load acts on. Its first constants are its rest edges from node 0.
#pragma once

#include "physics/kernel.h"

static inline void face_prepare(const double *parameters, const RestShape *rest,
                                double *constants) {
    (void)parameters;
    store_vector(constants, sub(rest->at[1], rest->at[0]));
    store_vector(constants + 3, sub(rest->at[2], rest->at[0]));
}

// From node 0 to another, as it is now.
ALWAYS_INLINE WideVec face_edge(const Batch *batch, int node) {
    return wide_add(constant_vector(batch, 3 * (node - 1)), wide_sub(batch->u[node], batch->u[0]));
}
