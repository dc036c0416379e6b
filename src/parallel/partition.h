// Cutting meshes with METIS, on one rank.
#pragma once

#include "parallel/balance.h"

// The rank of each vertex of the meshes, one mesh after another, so that the ranks get equal work.
int *partition_meshes(Scope *scope, const CoarseMesh *meshes, int mesh_count, int ranks);
