// Two simplices that may touch, and how near they may come.
#pragma once

#include "contact/search/points.h"
#include "geometry/closest.h"

// Measured from the simplices themselves: first a sphere's or capsule's radius, then both sides'
// reach, and then the width within which forces act. The *gap* starts where the thickness ends.
typedef struct {
    double radius, thickness, width;
} Range;

// The first simplex is a body's, and this rank's own.
typedef struct {
    Index corners[4];
    Pairing pairing;
    Range range; // before any shrinking to fit
} Candidate;

// A pair is followed up to so many widths, so that one that opens a little is not forgotten.
#define FOLLOWED_WIDTHS 1.5

static inline double range_extent(Range range, double widths) {
    return range.radius + range.thickness + widths * range.width;
}

// Thickness and width together become `fit` times as large. The width yields first, as long as it
// keeps a fifth of the two.
static inline Range range_fitted(Range range, double fit) {
    if (fit >= 1)
        return range;
    const double room = fit * (range.thickness + range.width);
    const double width = fmax(room - range.thickness, fmin(0.2 * room, fit * range.width));
    return (Range){range.radius, room - width, width};
}

static inline Range candidate_range(const Points *points, const Candidate *candidate) {
    double fit = 1;
    for (int k = 0; k < candidate->pairing.count; k++)
        fit = points->fit[candidate->corners[k]] < fit ? points->fit[candidate->corners[k]] : fit;
    return range_fitted(candidate->range, fit);
}

// At displacements u, from the first corner.
static inline void candidate_corners(const Points *points, const Candidate *candidate,
                                     const Vec3 *u, Vec3 *corners) {
    for (int k = 0; k < candidate->pairing.count; k++)
        corners[k] = points_between(points, u, candidate->corners[0], candidate->corners[k]);
}

static inline Closest candidate_closest(const Points *points, const Candidate *candidate,
                                        const Vec3 *u) {
    Vec3 corners[4];
    candidate_corners(points, candidate, u, corners);
    return closest_points(candidate->pairing, corners);
}

// The distance at displacements u, were the closest points and the normal to stay as they are.
static inline double linear_distance(const Points *points, const Candidate *candidate,
                                     const Closest *closest, const Vec3 *u) {
    Vec3 corners[4];
    candidate_corners(points, candidate, u, corners);
    double distance = 0;
    for (int k = 1; k < candidate->pairing.count; k++)
        distance += closest->weights[k] * dot(closest->normal, corners[k]);
    return distance;
}

// Of a pair with four corners: whether its closest points lie inside both simplices.
static inline bool is_within_both(const Closest *closest) {
    const double *w = closest->weights;
    return w[0] != 0 && w[1] != 0 && w[2] != 0 && w[3] != 0;
}

// Whether a plane across `normal` shows the simplices to be more than `least` apart.
static inline bool are_apart_along(Pairing pairing, const Vec3 *corners, Vec3 normal,
                                   double least) {
    double low = INFINITY, high = -INFINITY;
    for (int k = 0; k < pairing.count; k++) {
        const double height = dot(normal, corners[k]);
        low = k < pairing.split && height < low ? height : low;
        high = k >= pairing.split && height > high ? height : high;
    }
    return low - high > least;
}

// Whether the scene lets two simplices touch: they share no corner, are not both exempt, and can
// move against each other.
bool pair_may_touch(const Points *points, const Index *corners, Pairing pairing);

// Gives a candidate its range. False if it stays beyond that and its pads, from `safe` to `aim`,
// which is not looked into if it `is_near` already.
bool candidate_comes_near(const Points *points, Candidate *candidate, bool is_near);

// The range that the two would have if they were not neighbours in a mesh.
Range pair_full_range(const Points *points, const Index *corners, Pairing pairing);
