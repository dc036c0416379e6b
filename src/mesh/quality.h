// The shape of a cell, whatever its size.
#pragma once

#include "mesh/mesh.h"

// Whether the simplex has no size, to within its own round-off and that of its coordinates.
bool simplex_is_flat(const Vec3 *points, const Index *corners, int dimension);

// Of a triangle or tet: dimension × inradius / circumradius, 1 when regular and 0 when flat.
double simplex_radius_ratio(const Vec3 *points, const Index *corners, int dimension);

// Of the least and the greatest angle between the faces of a tet, or the sides of a triangle.
typedef struct {
    double least, greatest;
} AngleCosines;

// The simplex may not be flat.
AngleCosines simplex_angle_cosines(const Vec3 *points, const Index *corners, int dimension);
