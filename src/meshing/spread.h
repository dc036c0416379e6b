// Delaunay's spheres must bulge somewhere, and a solid close by leaves them no room. So solids are
// filled far apart, each with its cavities.
#pragma once

#include "meshing/shape.h"

typedef struct {
    const Vec3 *shift; // of each patch
    Bounds bounds;     // of the shifted shape
} Spread;

Spread spread_solids(Scope *scope, const Shape *shape);
