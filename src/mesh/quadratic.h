// Meshes of quadratic tets. In a body's mesh only the tets list their mid-edge nodes; a cell of
// lower dimension has those of the edges that it shares with them.
#pragma once

#include "base/buckets.h"
#include "mesh/curved.h"

static inline bool mesh_is_quadratic(const Mesh *mesh) {
    return mesh->cells[TETS].mid_edges != NULL;
}

// The points of mesh_cell_nodes(). Gives their number.
int mesh_cell_points(const Mesh *mesh, int dimension, Index cell, Vec3 *points);

// The vertex in the middle of each edge.
typedef struct {
    Buckets edges; // from mesh_edges()
    Index *vertices;
} Middles;

enum { NO_MIDDLE = -1 };

// Those that a quadratic mesh has, and those that a linear one would get: in the order of its
// edges, after its own vertices.
Middles mesh_middles(Scope *scope, const Mesh *mesh);
Middles new_middles(Scope *scope, const Mesh *mesh, Buckets edges);
Index middle_between(const Middles *middles, Index a, Index b);

// Adds to a simplex's corners the middles of its edges. False if one of those is no edge of a tet.
bool add_middles(const Middles *middles, int dimension, Index *nodes);

// A linear mesh with the new_middles() as vertices too, whose input id is NEW_VERTEX. It shares all
// else with the old one.
enum { NEW_VERTEX = -1 };
Mesh mesh_with_middles(Scope *scope, const Mesh *mesh, const Middles *middles);
// The same, and its tets are quadratic and straight.
Mesh mesh_raise(Scope *scope, const Mesh *mesh, Buckets edges);

// The linear tets of the corners alone, and nothing else. For each vertex of the whole,
// `corner_of` gets its number there, or that of an end of its edge.
Mesh mesh_of_corners(Scope *scope, const Mesh *mesh, Index *corner_of);

// Bad input at `mention`: tets that do not agree on the node of an edge, or one that folds over.
void mesh_refuse_loose_middles(Scope *scope, const Mesh *mesh, Place mention);
void mesh_refuse_folded_tets(Scope *scope, const Mesh *mesh, Place mention);
