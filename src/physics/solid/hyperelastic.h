// Any isotropic solid, from its energy density ψ(a, b, j) in three invariants that vanish at rest:
//
//   a = tr E     ∂a/∂F = F
//   b = E : E    ∂b/∂F = 2 F E
//   j = J − 1    ∂j/∂F = cof F
//
// derive.py differentiates ψ, and the chain rule here joins the two. Everything is inlined into
// each material's kernel, where the invariants that its law does not use cost nothing.
#pragma once

#include "physics/corners.h"
#include "physics/solid/tet.h"

enum { INVARIANT_A, INVARIANT_B, INVARIANT_J, INVARIANTS };

typedef struct {
    bool uses[INVARIANTS];
    Wide energy, first[INVARIANTS], second[INVARIANTS][INVARIANTS];
    Wide pressure_part; // ∂ψ/∂a + ∂ψ/∂j, simplified: at small strain the two nearly cancel
} Law;

typedef Law (*LawFunction)(const double *parameters, Wide a, Wide b, Wide j);

typedef struct {
    WideMat H, cofactor_less_identity;
    Wide a, j;
} Strain;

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
ALWAYS_INLINE Strain strain_of(const Batch *batch) {
    const WideMat H = tet_field_gradient(batch, batch->u);
    const WideMat C = {{cofactor_row(&H, 0), cofactor_row(&H, 1), cofactor_row(&H, 2)}};
    return (Strain){H, C, mat_trace(H) + mat_dot(H, H) / 2,
                    H.row[0].at[0] + C.row[0].at[0] + wide_dot(H.row[0], C.row[0])};
}

ALWAYS_INLINE Deformation deformation_of(Strain strain, const double *parameters, LawFunction law) {
    const WideMat E = green_strain(strain.H);
    return (Deformation){strain.H,
                         mat_add_diagonal(strain.H, wide(1)),
                         E,
                         strain.cofactor_less_identity,
                         strain.j,
                         law(parameters, strain.a, mat_dot(E, E), strain.j)};
}

ALWAYS_INLINE Deformation deform(const Batch *batch, LawFunction law) {
    return deformation_of(strain_of(batch), batch->parameters, law);
}

// P = ψ_a F + 2 ψ_b F E + ψ_j cof F, from the law's `first` and `pressure_part`.
ALWAYS_INLINE WideMat piola_of(const Strain *strain, const bool *uses, const Wide *first,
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
    return piola_of(&(Strain){d->H, d->cofactor_less_identity}, d->law.uses,
                    (Wide[]){factor * first[0], factor * first[1], factor * first[2]},
                    factor * d->law.pressure_part);
}

ALWAYS_INLINE Wide hyperelastic_gradient(const Batch *batch, LawFunction law, WideVec *gradient) {
    const Deformation d = deform(batch, law);
    tet_spread(batch, first_piola(&d, batch->constants[TET_VOLUME]), gradient);
    return batch->constants[TET_VOLUME] * d.law.energy;
}

// One batch is a chain of dependent operations, longer than a processor looks ahead. So a group
// goes through it in three stages, within each of which the batches overlap.
ALWAYS_INLINE void hyperelastic_sum_gradients(const Groups *given, LawFunction law) {
    const Groups groups = *given;
    double parameters[MAX_PARAMETERS]; // a copy, which no store can change
    memcpy(parameters, groups.parameters, sizeof parameters);
    const bool *uses = (bool[]){true, law(parameters, wide(0), wide(0), wide(0)).uses[INVARIANT_B],
                                law(parameters, wide(0), wide(0), wide(0)).uses[INVARIANT_J]};
    struct {
        Strain strain;
        Wide energy, first[INVARIANTS], pressure_part; // times the volume
    } stages[GROUP_BATCHES];
    for (ptrdiff_t group = 0; group < groups.count; group++) {
        const Wide *constants = groups.constants + TET_CONSTANTS * GROUP_BATCHES * group;
        const uint16_t *places = groups.places + 4 * LANES * GROUP_BATCHES * group;
        Batch batch;
#pragma GCC unroll 1
        for (int k = 0; k < GROUP_BATCHES; k++) {
            batch.constants = constants + TET_CONSTANTS * k;
            prefetch_constants(batch.constants, 0, 2);
            gather_edges(groups.u, places + 4 * LANES * k, batch.u);
            const Strain strain = strain_of(&batch);
            mat_store(&stages[k].strain.H, strain.H);
            if (uses[INVARIANT_J])
                mat_store(&stages[k].strain.cofactor_less_identity, strain.cofactor_less_identity);
            stages[k].strain.a = strain.a;
            stages[k].strain.j = strain.j;
        }
#pragma GCC unroll 1
        for (int k = 0; k < GROUP_BATCHES; k++) {
            prefetch_constants(constants + TET_CONSTANTS * k, 2, 3);
            const WideMat E = green_strain(stages[k].strain.H);
            const Law found = law(parameters, stages[k].strain.a, mat_dot(E, E), stages[k].strain.j);
            const Wide volume = constants[TET_CONSTANTS * k + TET_VOLUME];
            stages[k].energy = volume * found.energy;
            stages[k].pressure_part = volume * found.pressure_part;
            for (int i = 0; i < INVARIANTS; i++)
                if (uses[i])
                    stages[k].first[i] = volume * found.first[i];
        }
#pragma GCC unroll 1
        for (int k = 0; k < GROUP_BATCHES; k++) {
            WideVec gradient[4];
            batch.constants = constants + TET_CONSTANTS * k;
            prefetch_constants(batch.constants, 3, 5);
            tet_spread(&batch, piola_of(&stages[k].strain, uses, stages[k].first, stages[k].pressure_part), gradient);
            scatter_corners(stages[k].energy, gradient, places + 4 * LANES * k, 4, LANES, groups.sums);
        }
    }
}

// σ = P Fᵀ / J, and 0 in a flat tet, which has none.
ALWAYS_INLINE WideMat hyperelastic_stress(const Batch *batch, LawFunction law) {
    const Deformation d = deform(batch, law);
    const Wide per_volume = wide_select(d.j == -1, wide(0), 1 / (1 + d.j));
    return mat_symmetric_part(mat_product(first_piola(&d, per_volume), mat_transpose(d.F)));
}

void hyperelastic_blocks(const Batch *batch, const Deformation *d, Blocks *blocks);
// The same with every negative eigenvalue of ∂²ψ/∂F² raised to zero.
void hyperelastic_convex_blocks(const Batch *batch, const Deformation *d, Blocks *blocks);

// Defines the Kernel `name` for a law from physics/generated.
#define HYPERELASTIC_KERNEL(name, law)                                                             \
    static Wide name##_gradient(const Batch *batch, WideVec *gradient) {                           \
        return hyperelastic_gradient(batch, law, gradient);                                        \
    }                                                                                              \
    static void name##_hessian(const Batch *batch, bool convex, Blocks *blocks) {                  \
        const Deformation d = deform(batch, law);                                                  \
        (convex ? hyperelastic_convex_blocks : hyperelastic_blocks)(batch, &d, blocks);            \
    }                                                                                              \
    static WideMat name##_stress(const Batch *batch) {                                             \
        return hyperelastic_stress(batch, law);                                                    \
    }                                                                                              \
    static void name##_sum(const Groups *groups) { \
        hyperelastic_sum_gradients(groups, law); \
    } \
    static const Kernel name = TET_KERNEL(name##_gradient, name##_hessian, name##_stress, name##_sum)
