// Any isotropic solid, from its energy density ψ(a, b, j) in three invariants that vanish at rest:
//
//   a = tr E     ∂a/∂F = F
//   b = E : E    ∂b/∂F = 2 F E
//   j = J − 1    ∂j/∂F = cof F
//
// derive.py differentiates ψ, and the chain rule here joins the two. Everything is inlined into
// each material's kernel, where the invariants that its law does not use cost nothing.
#pragma once

#include "physics/solid/tet.h"

enum { INVARIANT_A, INVARIANT_B, INVARIANT_J, INVARIANTS };

typedef struct {
    bool uses[INVARIANTS], couples[INVARIANTS][INVARIANTS]; // `first` and `second` are not zero
    Wide energy, first[INVARIANTS], second[INVARIANTS][INVARIANTS];
    Wide pressure_part; // ∂ψ/∂a + ∂ψ/∂j, simplified: at small strain the two nearly cancel
} Law;

typedef Law (*LawFunction)(Moduli moduli, Wide mean_stress, Wide a, Wide b, Wide j);

typedef struct {
    WideMat H, cofactor_less_identity;
    Wide a, j;
} TetStrain;

typedef struct {
    WideMat H, F, E;
    WideMat cofactor_less_identity;
    Wide j;
    Law law;
} Deformation;

// Entry (i, j) of C = cof(I + H) − I, with the 1s multiplied out.
ALWAYS_INLINE Wide cofactor_entry(const WideMat *H, int i, int j) {
    const int k = (i + 1) % 3, l = (i + 2) % 3, m = (j + 1) % 3, n = (j + 2) % 3;
    const Wide km = H->row[k].at[m], kn = H->row[k].at[n], lm = H->row[l].at[m],
               ln = H->row[l].at[n];
    const Wide linear = i == j ? km + ln : k == n ? -lm : -kn;
    return km * ln + (linear - kn * lm);
}

ALWAYS_INLINE WideVec cofactor_row(const WideMat *H, int i) {
    return (WideVec){{cofactor_entry(H, i, 0), cofactor_entry(H, i, 1), cofactor_entry(H, i, 2)}};
}

// Along the first row, det(I + H) − 1 = H₀₀ + C₀₀ + H₀·C₀.
ALWAYS_INLINE TetStrain strain_of(const Batch *batch) {
    const WideMat H = tet_field_gradient(batch, batch->u);
    const WideMat C = {{cofactor_row(&H, 0), cofactor_row(&H, 1), cofactor_row(&H, 2)}};
    return (TetStrain){H, C, mat_trace(H) + mat_dot(H, H) / 2,
                       H.row[0].at[0] + C.row[0].at[0] + wide_dot(H.row[0], C.row[0])};
}

ALWAYS_INLINE Deformation deform(const Batch *batch, LawFunction law) {
    const TetStrain strain = strain_of(batch);
    const WideMat E = green_strain(strain.H);
    return (Deformation){
        strain.H, mat_add_diagonal(strain.H, wide(1)),
        E,        strain.cofactor_less_identity,
        strain.j, law(batch->moduli, batch->mean_stress, strain.a, mat_dot(E, E), strain.j)};
}

// P = ψ_a F + 2 ψ_b F E + ψ_j cof F, from the law's `first` and `pressure_part`.
ALWAYS_INLINE WideMat piola_of(const TetStrain *strain, const bool *uses, const Wide *first,
                               Wide pressure_part) {
    WideMat P = mat_scale(first[INVARIANT_A], strain->H);
    if (uses[INVARIANT_B])
        P = mat_add_scaled(
            P, 2 * first[INVARIANT_B],
            mat_product(mat_add_diagonal(strain->H, wide(1)), green_strain(strain->H)));
    if (uses[INVARIANT_J])
        P = mat_add_scaled(P, first[INVARIANT_J], strain->cofactor_less_identity);
    return mat_add_diagonal(P, pressure_part);
}

// factor × P
ALWAYS_INLINE WideMat first_piola(const Deformation *d, Wide factor) {
    const Wide *first = d->law.first;
    return piola_of(&(TetStrain){d->H, d->cofactor_less_identity}, d->law.uses,
                    (Wide[]){factor * first[0], factor * first[1], factor * first[2]},
                    factor * d->law.pressure_part);
}

ALWAYS_INLINE Wide hyperelastic_gradient(const Batch *batch, LawFunction law, WideVec *gradient) {
    const Deformation d = deform(batch, law);
    tet_spread(batch, first_piola(&d, batch->constants[TET_VOLUME]), gradient);
    return batch->constants[TET_VOLUME] * d.law.energy;
}

ALWAYS_INLINE WideMat hyperelastic_stress(const Batch *batch, LawFunction law) {
    const Deformation d = deform(batch, law);
    return cauchy_of_first_piola(d.F, 1 + d.j, first_piola(&d, wide(1)));
}

// What the invariants' own second derivatives add to block (m, n), with fₙ = F gₙ, times V:
//   a: gₘ·gₙ I
//   b: 2 gₘ·E gₙ I + gₘ·gₙ F Fᵀ + fₙ fₘᵀ
//   j: [F (gₙ × gₘ)]×
ALWAYS_INLINE WideMat curvature_of_invariants(const Deformation *d, Wide volume, WideVec gm,
                                              WideVec gn, bool is_own) {
    const Law *law = &d->law;
    const Wide overlap = wide_dot(gm, gn);
    WideMat block = mat_add_diagonal((WideMat){0}, volume * law->first[INVARIANT_A] * overlap);
    if (law->uses[INVARIANT_J] && !is_own)
        block = mat_add_diagonal(mat_cross(wide_scale(volume * law->first[INVARIANT_J],
                                                      mat_apply(d->F, wide_cross(gn, gm)))),
                                 block.row[0].at[0]);
    if (law->uses[INVARIANT_B]) {
        WideMat of_b = mat_scale(overlap, mat_product(d->F, mat_transpose(d->F)));
        of_b = mat_add_outer(of_b, mat_apply(d->F, gn), mat_apply(d->F, gm));
        of_b = mat_add_diagonal(of_b, 2 * wide_dot(gm, mat_apply(d->E, gn)));
        block = mat_add_scaled(block, volume * law->first[INVARIANT_B], of_b);
    }
    return block;
}

ALWAYS_INLINE void hyperelastic_blocks(const Batch *batch, LawFunction law, Blocks *blocks) {
    const Deformation d = deform(batch, law);
    const Wide volume = batch->constants[TET_VOLUME];
    const WideMat by_F[INVARIANTS] = {d.F, mat_scale(wide(2), mat_product(d.F, d.E)),
                                      mat_add_diagonal(d.cofactor_less_identity, wide(1))};
    // For each node: the gradient of each invariant, and of V times ψ's derivative by that one.
    WideVec of_invariant[4][INVARIANTS], of_derivative[4][INVARIANTS];
#pragma GCC unroll 3
    for (int n = 1; n < 4; n++) {
#pragma GCC unroll 3
        for (int k = 0; k < INVARIANTS; k++)
            of_invariant[n][k] = mat_apply(by_F[k], tet_shape(batch, n));
#pragma GCC unroll 3
        for (int k = 0; k < INVARIANTS; k++) {
            WideVec sum = {0};
#pragma GCC unroll 3
            for (int l = 0; l < INVARIANTS; l++)
                if (d.law.couples[k][l])
                    sum = wide_add_scaled(sum, volume * d.law.second[k][l], of_invariant[n][l]);
            of_derivative[n][k] = sum;
        }
    }
#pragma GCC unroll 3
    for (int m = 1; m < 4; m++)
#pragma GCC unroll 3
        for (int n = m; n < 4; n++) {
            WideMat block = curvature_of_invariants(&d, volume, tet_shape(batch, m),
                                                    tet_shape(batch, n), m == n);
#pragma GCC unroll 3
            for (int k = 0; k < INVARIANTS; k++)
                if (d.law.couples[k][0] || d.law.couples[k][1] || d.law.couples[k][2])
                    block = mat_add_outer(block, of_invariant[m][k], of_derivative[n][k]);
            mat_store(&blocks->at[m][n], block);
        }
    balance_blocks(4, blocks);
}

// The same with every negative eigenvalue of ∂²ψ/∂F² raised to zero.
void hyperelastic_convex_blocks(const Batch *batch, const Deformation *d, Blocks *blocks);

// Defines the Kernel `name` for a law from physics/generated. derive.py makes that from two strings
// that the same file defines, in SymPy's notation: ENERGY, which is ψ, and DILATATION, whose square
// the bulk modulus multiplies.
#define HYPERELASTIC_KERNEL(name, law)                                                             \
    static Wide name##_gradient(const Batch *batch, WideVec *gradient) {                           \
        return hyperelastic_gradient(batch, law, gradient);                                        \
    }                                                                                              \
    static void name##_hessian(const Batch *batch, bool convex, Blocks *blocks) {                  \
        if (convex) {                                                                              \
            const Deformation d = deform(batch, law);                                              \
            hyperelastic_convex_blocks(batch, &d, blocks);                                         \
        } else {                                                                                   \
            hyperelastic_blocks(batch, law, blocks);                                               \
        }                                                                                          \
    }                                                                                              \
    static WideMat name##_stress(const Batch *batch) {                                             \
        return hyperelastic_stress(batch, law);                                                    \
    }                                                                                              \
    static const Kernel name = {TET_KERNEL(name), .sum_gradients = law##_sum}
