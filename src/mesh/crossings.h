// Where a surface passes through itself or lies on itself. It may be open, and wound in any way.
//
// Two triangles cross if one reaches the inside of the other, by more than the round-off of single
// precision. If they meet only along their edges, they cross where their two sheets pass through
// each other. A flat triangle crosses nothing.
#pragma once

#include "geometry/triangles.h"

enum { LIMIT_CROSSINGS = 1000 * 1000 }; // at which the search ends

// The number of pairs that cross. `crosses` is NULL, or gets for each triangle whether it is in
// one.
Index surface_crossings(Scope *scope, const Triangles *surface, bool *crosses);

// NULL if there are none, or "14 pairs of triangles that cross: at (1, 0.5, 0.5); at ...".
const char *surface_describe_crossings(Scope *scope, const Triangles *surface);
