// The skin of a solid, as far as it touches a rank's own vertices.
#pragma once

#include "mesh/boundary.h"
#include "parallel/piece.h"

Boundary piece_skin(Scope *scope, const Piece *piece, int rank);
