// Surface tension on the solids' skins, of which a face in a plane of symmetry is no part.
#pragma once

#include "model/model.h"

// Collective, after the constraints are made.
void add_surface_tension(Model *model);
