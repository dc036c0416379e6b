// Which edges and vertices of a surface the mesh must keep.
#pragma once

#include "meshing/shape.h"

// Numbers the curves and patches, and finds the corners. Until then, a side's patch is the same for
// triangles that are in the same groups. A crease turns the surface by more than `sharp` radians.
// `size` is the length of a typical tet's edge.
void find_features(Shape *shape, double sharp, double size);

// By how much the surface turns at an edge, in radians.
double side_bend(const Skin *skin, Index side);

// The other side of a curve that leaves the same vertex, or the side itself where the curve ends.
Index curve_side_after(const Skin *skin, Index side);
