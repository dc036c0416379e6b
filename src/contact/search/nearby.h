// The search for pairs that come near while the points move from `safe` to `end`.
//
// A pair is found by one rank: the owner of its vertex, of one of its two edges, or of the body's
// side against an obstacle. The list is padded, and holds until a point's `end` strays from its
// `aim` by its pad. Within a step only the pairs of points that stray are then looked for again.
// Nothing that is computed from the list may depend on when it was made.
#pragma once

#include "base/buckets.h"
#include "contact/search/pair.h"
#include "geometry/box_tree.h"

typedef struct {
    Points *points;
    bool with_edges;   // else only the bodies' vertices against triangles, and rods against edges
    bool keeps_guests; // with their numbers, when the search is repeated
    Candidate *candidates;
    Index count;
    Index *first; // of the candidates whose first corner is each owned node

    Scope *list_scope, *tree_scope;
    double *listed_depths;
    int64_t searches; // so far
    int refits_left;
    Elements sorted[TETS]; // the surface's own, in the order of their trees
    BoxTree *trees[TETS];
    BoxTree *(*obstacle_trees)[TETS];
} Nearby;

// All collective.
Nearby *nearby_create(const Surface *surface, bool with_edges);
void nearby_forget(Nearby *nearby);
// Drops the list, unless the points at displacements u are within their pads of its end.
void nearby_expect(Nearby *nearby, const Vec3 *u);
// Makes the list cover the way from `safe` to `end`, where `safe` has only moved towards `end`
// since the last call or was expected. `points` may be replaced. False if there are too many pairs.
bool nearby_update(Nearby *nearby);

#define TOO_MANY_PAIRS "too many pairs came near each other"
