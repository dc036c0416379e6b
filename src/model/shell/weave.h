// What a material that follows the texture needs of it.
#pragma once

#include "model/body.h"

// Collective. Refuses triangles that `uv_scale` gives no rest shape, and warns of those that have
// no directions.
void check_weave(Scope *scope, const Team *team, const Body *body);
