// Uniform refinement: a new vertex in the middle of each edge, so that a tet becomes eight, a
// triangle four and a segment two.
#pragma once

#include "mesh/topology.h"

static inline int child_count(int dimension) {
    return 1 << dimension;
}

// To be called once, before the first refinement. Renumbers each tet's corners so that it will be
// split along the shortest of its three inner diagonals; its descendants follow suit.
void mesh_choose_diagonals(Mesh *mesh);

// The old vertices come first, and then the middle of each edge in turn. Children take their
// parent's place in the order of cells, its groups, its input id and their part of its uv.
// A lower cell that is no side of a highest one has no middles to use, and stays whole.
Mesh mesh_refine(Scope *scope, const Mesh *mesh, Buckets edges);

// Quadratic tets are refined in three steps. The first splits them in that way at their own nodes,
// and shares those with the result. The second is mesh_raise(). The third moves its new nodes onto
// the curves of the old tets, so that the shape stays.
Mesh mesh_flatten(Scope *scope, const Mesh *mesh);
void mesh_bend_as(Mesh *fine, const Mesh *coarse);

// Either way, for a mesh that one rank has all of.
Mesh mesh_refine_whole(Scope *scope, const Mesh *mesh);

// Warns of each group that has such cells.
void mesh_warn_of_loose_cells(Scope *scope, const Mesh *mesh, const char *body_name);
