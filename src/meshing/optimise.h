// From the first mesh to the last, by turns over positions and connectivity.
#pragma once

#include "meshing/placing.h"

// Leaves the tets sorted, and without free slots.
void optimise(Placing *placing, const Shape *shape, Index vertices, const FillWork *work);
