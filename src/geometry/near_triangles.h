// The pairs of a surface's triangles that may meet, by a tree of oriented boxes (Gottschalk, Lin
// and Manocha 1996). Boxes along the axes would pair all the long, thin triangles of a fan or of a
// slanted strip.
#pragma once

#include "geometry/triangles.h"

// Gives false to end the search.
typedef bool PairVisitor(void *context, Index first, Index second);

// Visits, once each, at least the pairs among the `chosen` triangles that come within `gap` of each
// other away from the corners that they share. None of these triangles may be flat.
void visit_near_triangles(Scope *scope, const Triangles *surface, const Index *chosen, Index count,
                          double gap, PairVisitor *visit, void *context);
