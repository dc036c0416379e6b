// The closest points of two simplices.
#pragma once

#include "base/vec3.h"

// Two simplices, with four corners at most: first the `split` of one, then those of the other.
typedef struct {
    int split, count;
} Pairing;

// From the second simplex's closest point to the first's is Σ weights × corners, which is
// `distance` × `normal`. So the second's weights are negative.
typedef struct {
    double distance;
    Vec3 normal; // of unit length, and arbitrary at distance 0
    double weights[4];
} Closest;

// For a point and a point, a segment or a triangle, either way round, and for two segments. Any may
// be degenerate.
Closest closest_points(Pairing pairing, const Vec3 *corners);
