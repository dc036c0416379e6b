// More vertices, in the middles of edges.
#pragma once

#include "meshing/shape.h"
#include "meshing/tets.h"

// Splits the edges that are longest for their place, until there are `count` vertices or no edge
// can be split. `skin` tells the curves, whose edges stay.
void split_longest_edges(Tets *tets, const Skin *skin, const Shape *shape, Index count);
