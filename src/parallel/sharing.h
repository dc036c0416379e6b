// From the descriptions of a scene's meshes to each rank's pieces of them.
#pragma once

#include "parallel/piece.h"
#include "parallel/routes.h"

// Collective. A piece for each request, refined and of its order, with the work spread evenly over
// the ranks.
Piece *share_meshes(Scope *scope, const Team *team, const MeshRequest *requests, int count);
