// Refining a mesh that is already shared out.
#pragma once

#include "parallel/piece.h"

// Collective. The rank's piece of what mesh_refine_whole() would make of the whole mesh, with the
// same numbers. Old vertices keep their owners, and a new one goes to the owner of one of its
// parents.
Piece piece_refine(Scope *scope, const Team *team, const Piece *coarse);
// Collective. The same for mesh_raise().
Piece piece_raise(Scope *scope, const Team *team, const Piece *linear);
