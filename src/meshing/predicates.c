// Each determinant is tried in doubles, and if round-off could change its sign, in whole numbers.
#include "meshing/predicates.h"

#include <stdint.h>

__extension__ typedef __int128 Long;

// Coordinates differ by at most 2⁴⁰ steps, so a determinant of three rows is below 2¹²³.
enum { SPAN_BITS = 40, LIMB_BITS = 42 };

// Of the same determinant with every term positive; Shewchuk 1997 derives 0.8e-15 and 1.8e-15.
static const double ROUND_OFF = 4e-15;

double lattice_step(Bounds bounds) {
    return ldexp(1, ilogb(bounds_diagonal(bounds)) + 1 - SPAN_BITS);
}

Vec3 lattice_point(double step, Vec3 point) {
    return vec3(step * rint(point.x / step), step * rint(point.y / step),
                step * rint(point.z / step));
}

static int sign(Long number) {
    return (number > 0) - (number < 0);
}

static Long whole(double steps) {
    return (int64_t)steps;
}

static Long exact_determinant(Vec3 a, Vec3 b, Vec3 c) {
    Long sum = 0;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        sum += whole(a.at[i]) * (whole(b.at[j]) * whole(c.at[k]) - whole(b.at[k]) * whole(c.at[j]));
    }
    return sum;
}

static inline double permanent(Vec3 a, Vec3 b, Vec3 c) {
    return fabs(a.x) * (fabs(b.y * c.z) + fabs(b.z * c.y)) +
           fabs(a.y) * (fabs(b.z * c.x) + fabs(b.x * c.z)) +
           fabs(a.z) * (fabs(b.x * c.y) + fabs(b.y * c.x));
}

int orientation(double step, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    b = scale(1 / step, sub(b, a));
    c = scale(1 / step, sub(c, a));
    d = scale(1 / step, sub(d, a));
    const double estimate = dot(b, cross(c, d));
    if (fabs(estimate) > ROUND_OFF * permanent(b, c, d))
        return estimate > 0 ? 1 : -1;
    return sign(exact_determinant(b, c, d));
}

// The determinant is Σ |row k|² × the minor of the other rows, in this order.
static const int OTHERS[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

// Its 207 bits are summed by long multiplication, in limbs that may be negative.
static int exact_sphere_side(const Vec3 rows[4]) {
    const Long base = (Long)1 << LIMB_BITS;
    Long limbs[4] = {0};
    for (int k = 0; k < 4; k++) {
        Long lift = 0;
        for (int axis = 0; axis < 3; axis++)
            lift += whole(rows[k].at[axis]) * whole(rows[k].at[axis]);
        Long minor = exact_determinant(rows[OTHERS[k][0]], rows[OTHERS[k][1]], rows[OTHERS[k][2]]);
        for (int place = 0; place < 3; place++, minor /= base) {
            limbs[place] += minor % base * (lift % base);
            limbs[place + 1] += minor % base * (lift / base);
        }
    }
    for (int place = 0; place < 3; place++) {
        limbs[place + 1] += limbs[place] / base;
        limbs[place] %= base;
    }
    int top = 3;
    while (top > 0 && limbs[top] == 0)
        top--;
    return sign(limbs[top]);
}

int sphere_side(double step, const Vec3 corners[4], Vec3 point) {
    Vec3 rows[4];
    for (int k = 0; k < 4; k++)
        rows[k] = scale(1 / step, sub(corners[k], point));
    double estimate = 0, bound = 0;
    for (int k = 0; k < 4; k++) {
        const Vec3 a = rows[OTHERS[k][0]], b = rows[OTHERS[k][1]], c = rows[OTHERS[k][2]];
        estimate += dot(rows[k], rows[k]) * dot(a, cross(b, c));
        bound += dot(rows[k], rows[k]) * permanent(a, b, c);
    }
    if (fabs(estimate) > ROUND_OFF * bound)
        return estimate > 0 ? 1 : -1;
    return exact_sphere_side(rows);
}
