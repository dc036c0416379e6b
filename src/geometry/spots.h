// Finds points that lie in one place, in linear time.
#pragma once

#include "base/scope.h"
#include "base/vec3.h"

// The `share` that forgives round-off alone.
#define SAME_PLACE 0x1p-32

// For each `chosen` point, the first such in the same spot; for any other, itself. Spots are cubes
// as wide as a `share` of the diagonal of all the points, and shifted by some part of that.
Index *first_in_same_spot(Scope *scope, const Vec3 *points, Index count, const bool *chosen,
                          double share, double shift);
