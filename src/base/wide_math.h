// Functions of Wides that libm has only for scalars, good to a few units in the last place over
// their whole range.
#pragma once

#include "base/wide.h"

#include <float.h>

// 1 + z/3 + z²/5 + ..., as two chains in z² that the processor overlaps. `terms` is even.
ALWAYS_INLINE Wide odd_series(Wide z, int terms) {
    const Wide z2 = z * z;
    Wide even = wide(1.0 / (2 * terms - 3)), odd = wide(1.0 / (2 * terms - 1));
#pragma GCC unroll 16
    for (int k = terms - 4; k >= 0; k -= 2) {
        even = even * z2 + 1.0 / (2 * k + 1);
        odd = odd * z2 + 1.0 / (2 * k + 3);
    }
    return even + z * odd;
}

// ln(1 + f) = 2 atanh(s) for s = f / (2 + f). With 1 + f within [√½, √2), s² < 0.03.
ALWAYS_INLINE Wide log1p_near_zero(Wide f) {
    const Wide s = f / (2 + f);
    return 2 * s * odd_series(s * s, 10);
}

// ln(1 + x), and NaN unless 1 + x > 0. Far from zero, 1 + x is split into 2ᵏ (1 + f).
ALWAYS_INLINE Wide wide_log1p(Wide x) {
    const WideMask near = (x > M_SQRT1_2 - 1) & (x < M_SQRT2 - 1);
    if (__builtin_expect(wide_all(near), 1))
        return log1p_near_zero(x);
    typedef uint64_t Bits __attribute__((vector_size(sizeof(Wide))));
    const Bits root_half = (Bits)wide(M_SQRT1_2), one = (Bits)wide(1), big = (Bits)wide(0x1p52);
    const Wide sum = 1 + x;
    const Bits shifted = (Bits)sum + (one - root_half);
    const Wide k = (Wide)(shifted >> 52 | big) - (0x1p52 + 1023);
    const Wide mantissa = (Wide)((shifted << 12 >> 12) + root_half);
    const Wide logarithm = k * M_LN2 + log1p_near_zero(wide_select(k == 0, x, mantissa - 1));
    return wide_select((sum > 0) & (sum <= DBL_MAX), logarithm, wide(NAN));
}

// x^(−1/3), and NaN unless x > 0. A number's bits are nearly its logarithm, so a third of them
// gives a guess within 4 % for Newton's method.
ALWAYS_INLINE Wide wide_inverse_cbrt(Wide x) {
    typedef uint64_t Bits __attribute__((vector_size(sizeof(Wide))));
    Bits third = (Bits)x >> 2;
#pragma GCC unroll 4
    for (int shift = 2; shift <= 16; shift *= 2)
        third += third >> shift;
    Wide root = (Wide)(UINT64_C(0x553ef00000000000) - third);
#pragma GCC unroll 5
    for (int round = 0; round < 5; round++)
        root += (1.0 / 3) * root * (1 - x * root * root * root);
    return wide_select(x > 0, root, wide(NAN));
}

// The angle of (x, y), folded into the first octant and then to within π/8 of 0 or of π/4, where
// the series of atan converges quickly. NaN at the origin.
ALWAYS_INLINE Wide wide_atan2(Wide y, Wide x) {
    const WideMask steep = wide_abs(y) > wide_abs(x);
    const Wide rise = wide_abs(wide_select(steep, x, y)), run = wide_abs(wide_select(steep, y, x));
    const WideMask upper = rise > (M_SQRT2 - 1) * run;
    const Wide t = wide_select(upper, rise - run, rise) / wide_select(upper, rise + run, run);
    Wide angle = wide_select(upper, wide(M_PI_4), wide(0)) + t * odd_series(-t * t, 20);
    angle = wide_select(steep, M_PI_2 - angle, angle);
    angle = wide_select(x < 0, M_PI - angle, angle);
    return wide_select(y < 0, -angle, angle);
}

Wide mat_largest_eigenvalue(WideMat symmetric);

// The eigenvalues of a symmetric matrix, in no order. The rows of `vectors` become the
// eigenvectors, a right-handed frame.
WideVec mat_eigen(WideMat symmetric, WideMat *vectors);
// With its negative eigenvalues raised to zero.
WideMat mat_positive_part(WideMat symmetric);
