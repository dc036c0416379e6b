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

// σ = P Fᵀ / J, and 0 in a flat tet, which has none.
ALWAYS_INLINE WideMat cauchy_of_first_piola(WideMat F, Wide J, WideMat P) {
    return mat_scale(wide_select(J == 0, wide(0), 1 / J),
                     mat_symmetric_part(mat_product(P, mat_transpose(F))));
}

ALWAYS_INLINE WideMat cauchy_of_second_piola(WideMat F, WideMat S) {
    return cauchy_of_first_piola(F, mat_determinant(F), mat_product(F, S));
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

// The fields of a Kernel, for functions called name_gradient, name_hessian and name_stress.
#define TET_KERNEL(name)                                                                           \
    .nodes = 4, .constant_count = TET_CONSTANTS, .prepare = tet_prepare, FUNCTIONS(name),          \
    .tensors[TENSOR_STRESS] = name##_stress, .stretch = tet_strain
