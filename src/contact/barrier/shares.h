// How much of the barrier's force a pair takes.
//
// Many pairs see one place of contact. Were all to push in full, those that see it at a slant would
// make every edge of a flat mesh a bump. So each fades out where another takes over, and one that
// no other is sure to cover keeps a small share.
#pragma once

#include "contact/search/nearby.h"

// For candidate c, which has these `corners` and `closest` points at `end`. Only the candidates
// whose entry of `times` is 1 can take over.
double pair_share(const Nearby *nearby, const double *times, Index c, const Vec3 *corners,
                  const Closest *closest, Range range);

// The closest points of two edges leap about as they turn parallel. So they fade out once their
// ends are within range of each other's line, and those take over.
double most_share(Pairing pairing, const Vec3 *corners, Range range);
