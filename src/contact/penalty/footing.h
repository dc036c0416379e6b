// Chooses the triangles that push a vertex: the nearest of each surface. Safe on any thread.
#pragma once

#include "contact/penalty/facets.h"

// Marks them as chosen. Gives 0, or the depth that the view must have for the choice to be sure.
double choose_footing(View *view);
