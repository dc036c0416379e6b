// A rank's piece of a box or grid, made without the rest of it and without a message.
#pragma once

#include "mesh/source.h"
#include "parallel/piece.h"

// The mesh is that of mesh_for_body(), which is not checked here. Its copies lie along a line of
// work from `begin` to `end`, of which rank r takes the stretch from marks[r] to marks[r + 1].
Piece piece_generate(Scope *scope, const Team *team, const MeshSource *source, const double *marks,
                     double begin, double end);
