// Changes to a mesh in place. What remains keeps its order, its input ids, its groups and its uv.
#pragma once

#include "mesh/mesh.h"

enum { DROPPED = -1 };

// fate[c] is c to keep a cell, DROPPED, or an earlier cell that takes its place in its groups.
// Gives the number of cells that went.
Index mesh_remove_cells(Scope *scope, Mesh *mesh, int dimension, const Index *fate);
// Drops those that are not listed.
void mesh_keep_cells(Scope *scope, Mesh *mesh, int dimension, const Index *kept, Index count);

// Keeps the corners of the cells of the highest dimension, and the other cells that have only
// these. Every cell becomes linear.
void mesh_keep_used_corners(Scope *scope, Mesh *mesh);
// The same, but tets keep their mid-edge nodes.
void mesh_keep_used_nodes(Scope *scope, Mesh *mesh);

// For each vertex, whether it is a corner or mid-edge node of a cell of this dimension.
bool *mesh_used_vertices(Scope *scope, const Mesh *mesh, int dimension);

// Corner k becomes the one that was order[k].
void mesh_reorder_tet(Mesh *mesh, Index tet, const int order[4]);

// Reverses a tet or a linear triangle.
void mesh_turn_cell(Mesh *mesh, int dimension, Index cell);
// Reverses the tets of negative volume, and gives their number.
Index mesh_orient_tets(Mesh *mesh);
