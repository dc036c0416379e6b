// Better tets between the same vertices.
#pragma once

#include "meshing/measures.h"
#include "meshing/tets.h"

// Flips until few flips are left that lower the cost. With a goal of shape, only round tets that
// are less round than `enough`, and edges of the skin may flip too. `skin` tells the curves.
void flip_tets(Tets *tets, const Skin *skin, Goal goal, double enough, int threads);
