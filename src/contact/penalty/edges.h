// Where a rod's segment meets another edge, for a penalty spring.
#pragma once

#include "contact/search/pair.h"

// At the points' `end`. If the two have passed through each other in this step, or had when they
// had the normal `past`, the normal still points to the side that they came from, and the distance
// is negative; or it is infinite if they then no longer lie across each other. `past` may be NULL.
Closest closest_from_own_side(const Points *points, const Candidate *candidate, const Vec3 *past);
