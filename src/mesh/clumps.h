// Cuts a graph in space into many small parts, each compact and connected. METIS does that no
// better at this size, and takes twenty times as long.
#pragma once

#include "mesh/topology.h"

// Labels each vertex with its clump, of about `size` vertices, and gives their number. Clumps that
// are near in number are near in space.
Index graph_clumps(Scope *scope, VertexGraph graph, const Vec3 *points, Index count, int size,
                   Index *clump_of);
