// The points' straight ways, packed for the search and the sweeps.
#pragma once

#include "contact/search/points.h"
#include "geometry/box_tree.h"
#include "geometry/closest.h"
#include "geometry/separation.h"

// A position at the start and one at the end. The first's fourth lane has the point's margin: two
// simplices whose distance is above the sum of their largest margins are beyond range and pads.
typedef struct {
    Wide at[2];
} Track;

typedef struct {
    const Points *points;
    Track *of; // each point
} Tracks;

// From `safe` to the displacements `to`.
Tracks tracks_create(Scope *scope, const Points *points, const Vec3 *to);

// The boxes of two simplices meet if they come within their margins. A box is known unless one of
// its corners `is_fresh`.
MovingBox *tracks_boxes(Scope *scope, const Tracks *tracks, Elements elements, int dimension);

// Pairs of four corners and one `split`, which wait to be measured together.
typedef struct {
    int count;
    Index corners[LANES][4];
} PairBatch;

// Safe on any thread. The batch has at least one pair. `margins` gets each pair's sum of them. The
// bounds allow for round-off.
Separation tracks_separate(const Tracks *tracks, int split, const PairBatch *batch, Wide *margins);
