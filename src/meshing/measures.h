// What the mesher measures of a tet.
#pragma once

#include "base/vec3.h"

static inline double six_volumes(const Vec3 at[4]) {
    return dot(sub(at[1], at[0]), cross(sub(at[2], at[0]), sub(at[3], at[0])));
}

static inline double squared_edges(const Vec3 at[4]) {
    const Vec3 a = sub(at[1], at[0]), b = sub(at[2], at[0]), c = sub(at[3], at[0]);
    const Vec3 sum = add(add(a, b), c);
    return 4 * (dot(a, a) + dot(b, b) + dot(c, c)) - dot(sum, sum);
}

// From the first corner to the circumcentre, times twelve volumes. It is finite for a flat tet too.
static inline Vec3 circumcenter_moment(const Vec3 at[4]) {
    const Vec3 a = sub(at[1], at[0]), b = sub(at[2], at[0]), c = sub(at[3], at[0]);
    return add_scaled(add_scaled(scale(dot(a, a), cross(b, c)), dot(b, b), cross(c, a)), dot(c, c),
                      cross(a, b));
}

// The volume over the cube of the root-mean-square edge, scaled to 1 for a regular tet
// (Parthasarathy, Graichen and Hathaway 1994). Every kind of bad tet lowers it, and it is negative
// if inverted.
static inline double roundness_of(double six_volume, double squares) {
    return M_SQRT2 * six_volume / (squares / 6 * sqrt(squares / 6));
}

static inline double roundness(const Vec3 at[4]) {
    return roundness_of(six_volumes(at), squared_edges(at));
}

// No edit makes a tet less round, so that round-off cannot hide an inverted one.
#define LEAST_ROUNDNESS 1e-7

// In sizes: how near to the skin a vertex inside may come.
#define LEAST_DEPTH 0.35

// How much a tet costs. An edit is made if it lowers the sum.
typedef enum {
    // The error of interpolating |x|² linearly, which Delaunay's tets minimise (Chen and Xu 2004).
    DELAUNAY_ENERGY = 0,
    // The inverse of roundness to this power, less 1. The higher, the more only the worst tets
    // count.
    MEAN_SHAPE = 2,
    WORST_SHAPE = 6,
} Goal;

static inline double shape_cost(Goal goal, double round) {
    const double inverse = 1 / (round * round);
    return goal == MEAN_SHAPE ? inverse : inverse * inverse * inverse;
}

static inline double tet_cost(Goal goal, const Vec3 at[4]) {
    const double volume = six_volumes(at), squares = squared_edges(at);
    const double round = roundness_of(volume, squares);
    return !(round > LEAST_ROUNDNESS) ? INFINITY
           : goal == DELAUNAY_ENERGY  ? volume * squares
                                      : shape_cost(goal, round) - 1;
}
