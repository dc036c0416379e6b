// Hooke's law, S = λ tr(E) I + 2 μ E: what every isotropic solid is at small strain, and so also
// what Rayleigh's damping applies to the rate of strain.
#pragma once

#include "physics/solid/tet.h"

enum { YOUNG, POISSON, DENSITY };

extern const Parameter hooke_parameters[];
Moduli hooke_moduli(const double *parameters);
Bulk hooke_bulk(const double *parameters, double edge_length);

static inline Bulk solid_bulk(Moduli moduli, double density) {
    return (Bulk){density, sqrt((moduli.lambda + 2 * moduli.mu) / density)};
}

// The fields of a MaterialModel that takes Young's modulus and Poisson's ratio.
#define HOOKE_SOLID                                                                                \
    .type = BODY_SOLID, .parameters = hooke_parameters, .bulk = hooke_bulk, .moduli = hooke_moduli

// factor × C : E, and the batch's mean stress.
ALWAYS_INLINE WideMat hooke_stress(const Batch *batch, double factor, WideMat E) {
    return mat_add_diagonal(mat_scale(wide(2 * factor * batch->moduli.mu), E),
                            factor * batch->moduli.lambda * mat_trace(E) + batch->mean_stress);
}

// factor × Bᵀ C B for δE = sym(Fᵀ δF), plus the geometric stiffness of the second Piola stress S.
void hooke_blocks(const Batch *batch, double factor, WideMat F, WideMat S, Blocks *blocks);

// Damps the rate of Green's strain, which no rigid motion has. With a `step`, the rate is the
// mean over that.
extern const Kernel finite_strain_damping;
