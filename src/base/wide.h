// The SIMD type. A Wide holds one number of each of LANES stencils, so a kernel is written once, as
// for scalars, and evaluates a whole batch.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// A file that shares no Wide with others may ask for 8, on a processor with AVX-512.
#ifndef LANE_COUNT
#define LANE_COUNT 4
#endif
enum { LANES = LANE_COUNT };

typedef double Wide __attribute__((vector_size(8 * LANES)));
// What comparing two Wides gives: all bits set where it holds.
typedef int64_t WideMask __attribute__((vector_size(8 * LANES)));

typedef struct {
    Wide at[3];
} WideVec;

typedef struct {
    WideVec row[3];
} WideMat;

ALWAYS_INLINE Wide wide(double value) {
    return value - (Wide){0};
}

// At any address.
ALWAYS_INLINE Wide wide_load(const double *numbers) {
    Wide a;
    memcpy(&a, numbers, sizeof a);
    return a;
}

ALWAYS_INLINE void wide_store(double *numbers, Wide a) {
    memcpy(numbers, &a, sizeof a);
}

ALWAYS_INLINE double wide_sum(Wide a) {
    return (a[0] + a[2]) + (a[1] + a[3]);
}

ALWAYS_INLINE Wide wide_select(WideMask condition, Wide yes, Wide no) {
    return (Wide)((condition & (WideMask)yes) | (~condition & (WideMask)no));
}

// Bit k is set if the condition holds in lane k.
ALWAYS_INLINE unsigned wide_bits(WideMask condition) {
#if LANE_COUNT == 8
    typedef long long Integers __attribute__((vector_size(sizeof condition)));
    return __builtin_ia32_cvtq2mask512((Integers)condition);
#elif defined(__AVX__)
    return (unsigned)__builtin_ia32_movmskpd256((Wide)condition);
#else
    const WideMask bits = condition & (WideMask){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

ALWAYS_INLINE bool wide_all(WideMask condition) {
    return wide_bits(condition) == (1u << LANES) - 1;
}

// Both give a if either is NaN.
ALWAYS_INLINE Wide wide_max(Wide a, Wide b) {
#if defined(__AVX__) && LANE_COUNT == 4
    return __builtin_ia32_maxpd256(b, a);
#else
    return wide_select(a < b, b, a);
#endif
}

ALWAYS_INLINE Wide wide_min(Wide a, Wide b) {
#if defined(__AVX__) && LANE_COUNT == 4
    return __builtin_ia32_minpd256(b, a);
#else
    return wide_select(b < a, b, a);
#endif
}

ALWAYS_INLINE Wide wide_abs(Wide a) {
    return wide_max(a, -a);
}

ALWAYS_INLINE Wide wide_sqrt(Wide a) {
    Wide root;
    for (int lane = 0; lane < LANES; lane++)
        root[lane] = sqrt(a[lane]);
    return root;
}

// Picks lanes from those of a followed by those of b.
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (WideMask){__VA_ARGS__})
#endif

// The same choice within each four lanes. `k` counts from 4 for those of b.
#if LANE_COUNT == 8
#define LANE(k, four) ((k) + (k) / 4 * 4 + (four))
#define SHUFFLE_FOURS(a, b, i, j, k, l)                                                            \
    SHUFFLE(a, b, LANE(i, 0), LANE(j, 0), LANE(k, 0), LANE(l, 0), LANE(i, 4), LANE(j, 4),          \
            LANE(k, 4), LANE(l, 4))
#else
#define SHUFFLE_FOURS SHUFFLE
#endif

// Lane j of rows[i] changes places with lane i of rows[j], within each four lanes.
ALWAYS_INLINE void wide_transpose(Wide rows[4]) {
    const Wide even_low = SHUFFLE_FOURS(rows[0], rows[1], 0, 4, 2, 6),
               odd_low = SHUFFLE_FOURS(rows[0], rows[1], 1, 5, 3, 7);
    const Wide even_high = SHUFFLE_FOURS(rows[2], rows[3], 0, 4, 2, 6),
               odd_high = SHUFFLE_FOURS(rows[2], rows[3], 1, 5, 3, 7);
    rows[0] = SHUFFLE_FOURS(even_low, even_high, 0, 1, 4, 5);
    rows[1] = SHUFFLE_FOURS(odd_low, odd_high, 0, 1, 4, 5);
    rows[2] = SHUFFLE_FOURS(even_low, even_high, 2, 3, 6, 7);
    rows[3] = SHUFFLE_FOURS(odd_low, odd_high, 2, 3, 6, 7);
}

ALWAYS_INLINE WideVec wide_choose(WideMask condition, WideVec yes, WideVec no) {
    return (WideVec){{wide_select(condition, yes.at[0], no.at[0]),
                      wide_select(condition, yes.at[1], no.at[1]),
                      wide_select(condition, yes.at[2], no.at[2])}};
}

ALWAYS_INLINE WideVec wide_add(WideVec a, WideVec b) {
    return (WideVec){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

ALWAYS_INLINE WideVec wide_sub(WideVec a, WideVec b) {
    return (WideVec){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

ALWAYS_INLINE WideVec wide_scale(Wide s, WideVec a) {
    return (WideVec){{s * a.at[0], s * a.at[1], s * a.at[2]}};
}

// a + s b
ALWAYS_INLINE WideVec wide_add_scaled(WideVec a, Wide s, WideVec b) {
    return wide_add(a, wide_scale(s, b));
}

ALWAYS_INLINE Wide wide_dot(WideVec a, WideVec b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

ALWAYS_INLINE WideVec wide_cross(WideVec a, WideVec b) {
    return (WideVec){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                      a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

ALWAYS_INLINE Wide wide_norm(WideVec a) {
    return wide_sqrt(wide_dot(a, a));
}

ALWAYS_INLINE WideVec wide_normalized(WideVec a) {
    return wide_scale(1 / wide_norm(a), a);
}

// GCC copies a whole matrix in halves of Wides, which stalls the loads that follow.
ALWAYS_INLINE void mat_store(WideMat *to, WideMat m) {
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        to->row[i].at[0] = m.row[i].at[0];
        to->row[i].at[1] = m.row[i].at[1];
        to->row[i].at[2] = m.row[i].at[2];
    }
}

// s m
ALWAYS_INLINE WideMat mat_scale(Wide s, WideMat m) {
    return (WideMat){{wide_scale(s, m.row[0]), wide_scale(s, m.row[1]), wide_scale(s, m.row[2])}};
}

// a + s b
ALWAYS_INLINE WideMat mat_add_scaled(WideMat a, Wide s, WideMat b) {
    return (WideMat){{wide_add_scaled(a.row[0], s, b.row[0]),
                      wide_add_scaled(a.row[1], s, b.row[1]),
                      wide_add_scaled(a.row[2], s, b.row[2])}};
}

// m + s I
ALWAYS_INLINE WideMat mat_add_diagonal(WideMat m, Wide s) {
    m.row[0].at[0] += s;
    m.row[1].at[1] += s;
    m.row[2].at[2] += s;
    return m;
}

ALWAYS_INLINE WideMat mat_identity(void) {
    return mat_add_diagonal((WideMat){0}, wide(1));
}

// a bᵀ
ALWAYS_INLINE WideMat mat_outer(WideVec a, WideVec b) {
    return (WideMat){{wide_scale(a.at[0], b), wide_scale(a.at[1], b), wide_scale(a.at[2], b)}};
}

// m + a bᵀ
ALWAYS_INLINE WideMat mat_add_outer(WideMat m, WideVec a, WideVec b) {
    return mat_add_scaled(m, wide(1), mat_outer(a, b));
}

ALWAYS_INLINE WideVec mat_column(WideMat m, int j) {
    return (WideVec){{m.row[0].at[j], m.row[1].at[j], m.row[2].at[j]}};
}

ALWAYS_INLINE WideMat mat_transpose(WideMat m) {
    return (WideMat){{mat_column(m, 0), mat_column(m, 1), mat_column(m, 2)}};
}

ALWAYS_INLINE Wide mat_trace(WideMat m) {
    return m.row[0].at[0] + m.row[1].at[1] + m.row[2].at[2];
}

// a : b
ALWAYS_INLINE Wide mat_dot(WideMat a, WideMat b) {
    return wide_dot(a.row[0], b.row[0]) + wide_dot(a.row[1], b.row[1]) +
           wide_dot(a.row[2], b.row[2]);
}

ALWAYS_INLINE WideVec mat_apply(WideMat m, WideVec a) {
    return (WideVec){{wide_dot(m.row[0], a), wide_dot(m.row[1], a), wide_dot(m.row[2], a)}};
}

// mᵀ a
ALWAYS_INLINE WideVec mat_apply_transposed(WideMat m, WideVec a) {
    return wide_add_scaled(wide_add_scaled(wide_scale(a.at[0], m.row[0]), a.at[1], m.row[1]),
                           a.at[2], m.row[2]);
}

ALWAYS_INLINE WideMat mat_product(WideMat a, WideMat b) {
    return (WideMat){{mat_apply_transposed(b, a.row[0]), mat_apply_transposed(b, a.row[1]),
                      mat_apply_transposed(b, a.row[2])}};
}

// (m + mᵀ) / 2
ALWAYS_INLINE WideMat mat_symmetric_part(WideMat m) {
    return mat_scale(wide(0.5), mat_add_scaled(m, wide(1), mat_transpose(m)));
}

ALWAYS_INLINE Wide mat_determinant(WideMat m) {
    return wide_dot(m.row[0], wide_cross(m.row[1], m.row[2]));
}

// det(m) m⁻ᵀ
ALWAYS_INLINE WideMat mat_cofactor(WideMat m) {
    return (WideMat){{wide_cross(m.row[1], m.row[2]), wide_cross(m.row[2], m.row[0]),
                      wide_cross(m.row[0], m.row[1])}};
}

// [w]×, the matrix that takes x to w × x
ALWAYS_INLINE WideMat mat_cross(WideVec w) {
    const Wide zero = wide(0);
    return (WideMat){
        {{{zero, -w.at[2], w.at[1]}}, {{w.at[2], zero, -w.at[0]}}, {{-w.at[1], w.at[0], zero}}}};
}
