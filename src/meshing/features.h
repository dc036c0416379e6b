// Which edges and vertices of a surface the mesh must keep.
#pragma once

#include "meshing/skin.h"

// Numbers the curves and patches, finds the corners, and gives the number of patches. Until then,
// a side's patch is the same for triangles that are in the same groups. A crease turns the surface
// by more than `sharp` radians. One that fades out within a few times `size` is taken for noise.
Index skin_find_features(Skin *skin, double sharp, double size);

// In radians.
double angle_between(Vec3 a, Vec3 b);

// By how much the surface turns at an edge.
double side_bend(const Skin *skin, Index side);

// The other side of a curve that leaves the same vertex, or the side itself where the curve ends.
Index curve_side_after(const Skin *skin, Index side);
