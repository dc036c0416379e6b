// A surface as bare points and triangles.
#pragma once

#include "base/scope.h"
#include "geometry/bounds.h"

typedef struct {
    Index point_count, count;
    Vec3 *points;
    Index *corners; // three for each triangle
} Triangles;

static inline Bounds bounds_of_points(const Vec3 *points, Index count) {
    Bounds bounds = empty_bounds();
    for (Index k = 0; k < count; k++)
        bounds_include(&bounds, points[k]);
    return bounds;
}

static inline Bounds triangle_bounds(const Triangles *triangles, Index t) {
    Bounds bounds = empty_bounds();
    for (int k = 0; k < 3; k++)
        bounds_include(&bounds, triangles->points[triangles->corners[3 * t + k]]);
    return bounds;
}

// Of a closed surface that faces outward.
static inline double triangles_volume(const Triangles *surface) {
    const Vec3 *points = surface->points, apex = points[surface->corners[0]];
    double sum = 0;
    for (const Index *c = surface->corners; c < surface->corners + 3 * surface->count; c += 3)
        sum += dot(sub(points[c[0]], apex),
                   cross(sub(points[c[1]], points[c[0]]), sub(points[c[2]], points[c[0]])));
    return sum / 6;
}

// The share of all directions from a point that a triangle covers, positive from behind it (Van
// Oosterom and Strackee 1983). Over a closed surface they sum to 1 inside, and to 0 outside.
static inline double triangle_winding(const Vec3 corners[3], Vec3 point) {
    const Vec3 a = sub(corners[0], point), b = sub(corners[1], point), c = sub(corners[2], point);
    const double la = norm(a), lb = norm(b), lc = norm(c);
    return atan2(dot(a, cross(b, c)),
                 la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb) /
           (2 * M_PI);
}

// Whether a triangle has the side from edge[0] to edge[1].
static inline bool triangle_runs_along(const Index corners[3], const Index edge[2]) {
    for (int k = 0; k < 3; k++)
        if (corners[k] == edge[0] && corners[(k + 1) % 3] == edge[1])
            return true;
    return false;
}

// Makes each face the other way.
static inline void triangles_turn(Index *corners, Index count) {
    for (Index *corner = corners; corner < corners + 3 * count; corner += 3) {
        const Index second = corner[1];
        corner[1] = corner[2];
        corner[2] = second;
    }
}
