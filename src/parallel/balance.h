// What a mesh costs a rank, and how a partition is evened out. Nothing here is collective.
#pragma once

#include "mesh/topology.h"

// A mesh that is to be refined `levels` times after it has been cut.
typedef struct {
    Mesh mesh;
    int levels;
} CoarseMesh;

// In tets, with its descendants. A triangle brings an edge and a half and as many hinges.
static inline double cell_work(int dimension, int levels) {
    return ldexp(dimension == TETS ? 1 : 3, dimension * levels);
}

// METIS evens out the ranks' shares of the cells. But a rank evaluates the whole of every cell that
// it touches, and its vectors go by the vertices that it owns. This moves vertices across the
// borders until both are even, or as near as single moves can bring them. `graph` and `owner` are
// of all the meshes, one after another.
void balance_partition(Scope *scope, const CoarseMesh *meshes, int mesh_count, VertexGraph graph,
                       int ranks, int *owner);
