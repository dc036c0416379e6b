// Cutting graphs with METIS. Nothing here is collective.
#pragma once

#include "parallel/balance.h"

// The part of each of `count` vertices. `weights` may be NULL. Parts may stay empty, and do when
// there are too few vertices to go round.
int *partition_graph(Scope *scope, Index count, VertexGraph graph, const int *weights, int parts);

// The rank of each vertex of the meshes, one mesh after another, so that the ranks get equal work.
int *partition_meshes(Scope *scope, const CoarseMesh *meshes, int mesh_count, int ranks);
