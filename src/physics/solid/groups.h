// The forces of linear tets, as fast as they come. This is compiled apart from all else, with eight
// lanes where the processor has them: then two batches go side by side.
#pragma once

#if defined(__AVX512F__) && defined(__AVX512DQ__)
#define LANE_COUNT 8
#include <immintrin.h>
#endif

#include "physics/corners.h"
#include "physics/solid/hyperelastic.h"

// A node's padded value, or one constant of a batch.
typedef double Quad __attribute__((vector_size(4 * sizeof(double))));

enum { SIDE_BY_SIDE = LANES / 4, STAGED = 4 };
enum { BATCH_NUMBERS = 4 * TET_CONSTANTS, BATCH_PLACES = 4 * 4 };
_Static_assert(GROUP_BATCHES % (STAGED * SIDE_BY_SIDE) == 0, "a group has whole stages");

#if LANE_COUNT == 8
ALWAYS_INLINE Wide join(const double *first, const double *second) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(*(const Quad *)first), *(const Quad *)second,
                              1);
}

ALWAYS_INLINE Quad half_of(Wide both, int half) {
    return half ? _mm512_extractf64x4_pd(both, 1) : _mm512_castpd512_pd256(both);
}
#else
ALWAYS_INLINE Wide join(const double *first, const double *second) {
    (void)second;
    return *(const Quad *)first;
}

ALWAYS_INLINE Quad half_of(Wide both, int half) {
    (void)half;
    return both;
}
#endif

ALWAYS_INLINE Wide corner_values(const double *values, const uint16_t *places, int k) {
    return join(values + places[k], values + places[k + (SIDE_BY_SIDE - 1) * BATCH_PLACES]);
}

// Less corner 0's value, which saves a transposition.
ALWAYS_INLINE void gather_edges(const double *values, const uint16_t *places, WideVec *corners) {
    corners[0] = (WideVec){0};
#pragma GCC unroll 3
    for (int n = 1; n < 4; n++) {
        Wide rows[4];
#pragma GCC unroll 4
        for (int lane = 0; lane < 4; lane++)
            rows[lane] = corner_values(values, places, 4 * lane + n) -
                         corner_values(values, places, 4 * lane);
        wide_transpose(rows);
        corners[n] = (WideVec){{rows[0], rows[1], rows[2]}};
    }
}

// The energy travels in the fourth lane of corner 0.
ALWAYS_INLINE void scatter_tets(Wide energy, const WideVec *gradient, const uint16_t *places,
                                double *sums) {
#pragma GCC unroll 4
    for (int n = 0; n < 4; n++) {
        const Wide *g = gradient[n].at;
        Wide rows[4] = {g[0], g[1], g[2], n == 0 ? energy : wide(0)};
        wide_transpose(rows);
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            *(Quad *)(sums + places[4 * lane + n]) += half_of(rows[lane % 4], lane / 4);
    }
}

// Also asks for so many of the five cache lines of each batch well ahead.
ALWAYS_INLINE void load_constants(const double *numbers, int first_line, int end_line,
                                  Wide *constants) {
    for (int half = 0; half < SIDE_BY_SIDE; half++)
        prefetch_constants(numbers + BATCH_NUMBERS * half, first_line, end_line);
#pragma GCC unroll 10
    for (int c = 0; c < TET_CONSTANTS; c++)
        constants[c] = join(numbers + 4 * c, numbers + 4 * c + (SIDE_BY_SIDE - 1) * BATCH_NUMBERS);
}

typedef struct {
    TetStrain strain;
    Wide energy, first[INVARIANTS], pressure_part; // times the volume
} Stage;

// One batch is a chain of dependent operations, longer than a processor looks ahead. So several go
// through it in three stages, within each of which they overlap.
ALWAYS_INLINE void sum_groups(const Groups *given, LawFunction law) {
    const Groups groups = *given;
    const Wide none = wide(-0.0); // which a sum can drop
    const Law at_rest = law(groups.moduli, none, wide(0), wide(0), wide(0));
    const bool uses[] = {true, at_rest.uses[INVARIANT_B], at_rest.uses[INVARIANT_J]};
    Stage stages[STAGED];
    Wide constants[TET_CONSTANTS];
    Batch batch;
    batch.constants = constants;
    for (ptrdiff_t first = 0; first < GROUP_BATCHES * groups.count;
         first += STAGED * SIDE_BY_SIDE) {
        const double *numbers = groups.constants + BATCH_NUMBERS * first;
        const uint16_t *places = groups.places + BATCH_PLACES * first;
#pragma GCC unroll 1
        for (int k = 0; k < STAGED; k++) {
            load_constants(numbers + BATCH_NUMBERS * SIDE_BY_SIDE * k, 0, 2, constants);
            gather_edges(groups.u, places + BATCH_PLACES * SIDE_BY_SIDE * k, batch.u);
            const TetStrain strain = strain_of(&batch);
            mat_store(&stages[k].strain.H, strain.H);
            if (uses[INVARIANT_J])
                mat_store(&stages[k].strain.cofactor_less_identity, strain.cofactor_less_identity);
            stages[k].strain.a = strain.a;
            stages[k].strain.j = strain.j;
        }
#pragma GCC unroll 1
        for (int k = 0; k < STAGED; k++) {
            load_constants(numbers + BATCH_NUMBERS * SIDE_BY_SIDE * k, 2, 3, constants);
            const TetStrain *strain = &stages[k].strain;
            const WideMat E = green_strain(strain->H);
            const Law found = law(groups.moduli, none, strain->a, mat_dot(E, E), strain->j);
            stages[k].energy = constants[TET_VOLUME] * found.energy;
            stages[k].pressure_part = constants[TET_VOLUME] * found.pressure_part;
            for (int i = 0; i < INVARIANTS; i++)
                if (uses[i])
                    stages[k].first[i] = constants[TET_VOLUME] * found.first[i];
        }
#pragma GCC unroll 1
        for (int k = 0; k < STAGED; k++) {
            WideVec gradient[4];
            load_constants(numbers + BATCH_NUMBERS * SIDE_BY_SIDE * k, 3, 5, constants);
            tet_spread(&batch,
                       piola_of(&stages[k].strain, uses, stages[k].first, stages[k].pressure_part),
                       gradient);
            scatter_tets(stages[k].energy, gradient, places + BATCH_PLACES * SIDE_BY_SIDE * k,
                         groups.sums);
        }
    }
}
