// Triangles with their corners on a curved surface cut it short.
#pragma once

#include "meshing/shape.h"
#include "meshing/tets.h"

// If the tets' volume is off by more than half a percent, moves the vertices on curved patches just
// far enough off the surface to bring it within that. Gives the share that it was off by.
double lift_skin(Tets *tets, const Shape *shape);
