// In which directions a triangle that touches something wishes its corners to go.
// - A solid's triangle retreats into the solid.
// - A sheet's leaves that to a solid, steps off a closed obstacle along the obstacle's normal, and
//   leaves a sheet or an open obstacle across the planes that part the two.
// - One that lies in such a surface has no such plane, and only says so.
#pragma once

#include "base/harvest.h"
#include "contact/start/survey.h"
#include "contact/start/wishes.h"

typedef struct {
    const Survey *survey;
    const signed char **uppers; // of each open obstacle's points: whether its normal points up
} Round;

typedef struct {
    Index triangle;
    Wishes corners[3];
    enum { FREE, LYING, STUCK } state; // in an open obstacle; in a sheet or across anything
    Vec3 up;                           // the sum of the upper normals of what it lies in
} Plea;

static inline bool is_zero(Vec3 way) {
    return dot(way, way) == 0;
}

// For parallel_harvest() over a rank's own triangles, with a Round. Adds a Plea if this one touches
// or crosses anything.
void plead(const void *context, Index triangle, Basket *basket);
