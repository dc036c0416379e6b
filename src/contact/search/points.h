// The points that a rank knows, and where they are in the step being solved.
//
// After the obstacles' points and the owned nodes come the mesh's ghosts, and then the *guests*:
// nodes of other ranks that have come near. Each search makes a new set.
#pragma once

#include "contact/search/surface.h"

typedef struct {
    Scope *scope; // its own
    const Surface *surface;
    Halo halo;
    Index count; // of the nodes, ghosts and guests
    Trait *traits;
    double *fit; // the share of its reach and distance for which each has room
    // Displacements: at the step's start; the last that were reached without a crossing; and those
    // that Newton's method proposes. The obstacles' `end` is that of the step.
    Vec3 *start, *safe, *end;
    // What the search has listed the pairs for, and whether that is new in the search at hand.
    Vec3 *aim;
    int *is_fresh;
    Vec3 *coast;            // the velocity at the start, times the step
    Vec3 *trial, *gradient; // scratch
} Points;

// All collective. The first has no guests, and all at rest.
Points *points_create(const Surface *surface);
// The same values as `old`, for other guests. `old` is closed.
Points *points_replace(Points *old, const Address *guests, Index count);
// Copies the owned nodes' values to one of the fields, and to all ranks that know them.
void points_set(const Points *points, const Vec3 *values, Vec3 *field);

// The depth to which a search lists a vertex's triangles leaves it room to sink.
static inline double depth_to_list(const Points *points, Index point) {
    return point < 0 ? 0 : 2 * points->surface->depths[point];
}

// Takes `safe` back to `start`.
void points_return_to_start(const Points *points);

// From one point to another, at displacements u. A far origin costs no digits.
static inline Vec3 points_between(const Points *points, const Vec3 *u, Index from, Index to) {
    return add(sub(points->traits[to].rest, points->traits[from].rest), sub(u[to], u[from]));
}

static inline Vec3 point_position(const Points *points, const Vec3 *u, Index point) {
    return add(points->traits[point].rest, u[point]);
}
