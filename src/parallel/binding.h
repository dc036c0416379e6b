// The cores that the ranks of a node are bound to. Both functions are collective.
#pragma once

#include "parallel/team.h"

// This rank's even share of them, at least 1.
int cores_per_rank(Scope *scope, MPI_Comm comm);

// Warns if some threads must take turns on their cores.
void warn_of_crowding(Scope *scope, const Team *team);
