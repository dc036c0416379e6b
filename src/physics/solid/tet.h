// The linear tetrahedron, whatever its material.
//
// gₙ is the rest gradient of node n's shape function and V the rest volume. H = Σ (uₙ − u₀) gₙᵀ is
// the displacement gradient, F = I + H, and a first Piola stress P gives the gradient V P gₙ.
#pragma once

#include "physics/kernel.h"

enum { TET_VOLUME = 9, TET_CONSTANTS };

void tet_prepare(const double *parameters, const RestShape *rest, double *constants);
Wide tet_strain(const Batch *batch);

// gₙ, for n from 1 to 3.
ALWAYS_INLINE WideVec tet_shape(const Batch *batch, int n) {
    return constant_vector(batch, 3 * (n - 1));
}

// The rest gradient of a field given at the nodes.
ALWAYS_INLINE WideMat tet_field_gradient(const Batch *batch, const WideVec *field) {
    WideMat H = mat_outer(wide_sub(field[1], field[0]), tet_shape(batch, 1));
    H = mat_add_outer(H, wide_sub(field[2], field[0]), tet_shape(batch, 2));
    return mat_add_outer(H, wide_sub(field[3], field[0]), tet_shape(batch, 3));
}

// E = (H + Hᵀ + HᵀH) / 2 keeps the digits of a small strain, which (FᵀF − I) / 2 would lose.
ALWAYS_INLINE WideMat green_strain(WideMat H) {
    return mat_add_scaled(mat_symmetric_part(H), wide(0.5), mat_product(mat_transpose(H), H));
}

// From V P to the gradient.
ALWAYS_INLINE void tet_spread(const Batch *batch, WideMat VP, WideVec *gradient) {
    gradient[1] = mat_apply(VP, tet_shape(batch, 1));
    gradient[2] = mat_apply(VP, tet_shape(batch, 2));
    gradient[3] = mat_apply(VP, tet_shape(batch, 3));
    balance_gradient(4, gradient);
}

ALWAYS_INLINE void tet_spread_stress(const Batch *batch, WideMat P, WideVec *gradient) {
    tet_spread(batch, mat_scale(batch->constants[TET_VOLUME], P), gradient);
}

#define TET_KERNEL(gradient_of, hessian_of, stress_of, sum_of)                                     \
    {                                                                                              \
        .nodes = 4, .constant_count = TET_CONSTANTS, .prepare = tet_prepare,                       \
        .gradient = (gradient_of), .hessian = (hessian_of), .tensors[TENSOR_STRESS] = (stress_of), \
        .stretch = tet_strain, .sum_gradients = (sum_of)                                           \
    }
