// Links on the vertices of reduced bodies, as those of contact and of ties are.
#pragma once

#include "model/model.h"

// Collective. Replaces what was offered to the matrix by the same on the parts' nodes at u.
void reduced_map_links(const Model *model, const Vec3 *u, BlockMatrix *matrix);
