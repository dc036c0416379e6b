// Brings to each rank the other ranks' edges and triangles that come near its own surface.
#pragma once

#include "contact/search/points.h"
#include "geometry/box_tree.h"

// Collective. `boxes` are those of this rank's `own` elements, and `trees` are of its vertices and
// edges. The guests are the edges and triangles of the dimensions from `lowest` up, and the result
// replaces `points`. With `keep`, its guests stay, with their numbers. A known box is not sent to
// where all are known.
Points *invite_guests(Scope *scope, Points *points, const Elements *own, MovingBox *const *boxes,
                      BoxTree *const *trees, int lowest, bool keep, Elements *guests);
