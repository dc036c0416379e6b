// A rank's piece of a body's mesh.
#pragma once

#include "mesh/quadratic.h"
#include "parallel/team.h"

// It has every cell that touches a vertex which the rank owns and, but for tets, every cell that
// touches those. So the rank can evaluate every stencil that acts on its vertices. Vertices and
// cells rise by global id; every group is there, even if empty; there may be no vertex at all.
// A mid-edge node has the owner of an end of its edge, so the corners tell which cells those are.
typedef struct {
    Mesh mesh;
    int dimension;
    GlobalId vertex_total, cell_total; // of the whole body
    Index component_total;
    GlobalId *vertex_id, *cell_id; // cells of `dimension` only
    int *owner;                    // of each vertex
    Index *component;              // the connected part of the body that each vertex is in
} Piece;

// Collective. Rank 0 gives the whole mesh and the owner of each vertex; the others give NULL.
Piece piece_distribute(Scope *scope, const Team *team, const Mesh *whole, const int *owner);

// Gives a piece that has its mesh and dimension room for its ids, owners and components.
void piece_allocate_labels(Scope *scope, Piece *piece);

// Of a piece that has more than the rank needs, a copy that has no more.
Piece piece_trim(Scope *scope, const Piece *ample, int rank);

// The same with the cells of one component alone. Their ids and the totals stay those of the body.
Piece piece_of_component(Scope *scope, const Piece *ample, int rank, Index component);

static inline Index piece_cell_count(const Piece *piece) {
    return piece->mesh.cells[piece->dimension].count;
}

static inline const Index *piece_cell(const Piece *piece, Index cell) {
    return cell_corners(&piece->mesh, piece->dimension, cell);
}

static inline bool piece_is_quadratic(const Piece *piece) {
    return mesh_is_quadratic(&piece->mesh);
}

static inline int piece_nodes_per_cell(const Piece *piece) {
    return piece_is_quadratic(piece) ? CURVED_TET_NODES : piece->dimension + 1;
}

static inline int piece_cell_nodes(const Piece *piece, Index cell, Index *nodes) {
    return mesh_cell_nodes(&piece->mesh, piece->dimension, cell, nodes);
}

// A linear cell is one flat simplex, and a quadratic one is taken for eight.
static inline int piece_flats_per_cell(const Piece *piece) {
    return piece_is_quadratic(piece) ? COUNT_OF(FLAT_TETS) : 1;
}

static inline void piece_flat(const Piece *piece, Index cell, int flat, Index *corners) {
    Index nodes[CURVED_TET_NODES];
    piece_cell_nodes(piece, cell, nodes);
    for (int k = 0; k <= piece->dimension; k++)
        corners[k] = nodes[piece_is_quadratic(piece) ? FLAT_TETS[flat][k] : k];
}

// Several ranks may have a cell. The owner of its first corner counts it and writes it.
static inline int piece_cell_owner(const Piece *piece, Index cell) {
    return piece->owner[piece_cell(piece, cell)[0]];
}

static inline bool piece_cell_touches(const Piece *piece, Index cell, int rank) {
    for (int corner = 0; corner <= piece->dimension; corner++)
        if (piece->owner[piece_cell(piece, cell)[corner]] == rank)
            return true;
    return false;
}
