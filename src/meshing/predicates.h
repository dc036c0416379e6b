// The two signs that a Delaunay triangulation rests on. They are exact for points of a lattice.
#pragma once

#include "geometry/bounds.h"

// The step of a lattice for points within these bounds: a power of two, about 10⁻¹² of their size.
double lattice_step(Bounds bounds);

Vec3 lattice_point(double step, Vec3 point);

// The sign of the volume of the tet abcd.
int orientation(double step, Vec3 a, Vec3 b, Vec3 c, Vec3 d);

// For a positive tet: 1 if the point is inside the sphere through its corners, 0 on it, −1 outside.
int sphere_side(double step, const Vec3 corners[4], Vec3 point);
