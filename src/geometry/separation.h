// Bounds on the distance of two moving simplices, for LANES pairs at once and without a branch.
// Most pairs of a search are plainly near or plainly far, and need nothing more exact.
#pragma once

#include "base/wide.h"

typedef struct {
    Wide most;                // their distance at the end is no more,
    Wide least, least_before; // and no less; and at the start
} Separation;

// For a point and a triangle (`split` 1) or two segments (2), whose corners move straight. Both
// lower bounds are along one direction, so the smaller holds all the way. The bounds hold to the
// round-off of the corners however badly that direction is found, and may be NaN.
Separation separation_of(int split, const WideVec *start, const WideVec *end);
