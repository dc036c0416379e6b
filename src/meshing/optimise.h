// From the first mesh to the last, by turns over positions and connectivity.
#pragma once

#include "meshing/placing.h"

// Leaves the tets sorted, and without free slots. Gives the share by which their volume was off
// with the skin's vertices on the surface.
double optimise(Placing *placing, const Shape *shape, Index vertices, const FillWork *work);
