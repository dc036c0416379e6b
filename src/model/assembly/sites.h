// Where in a body each kind of stencil lies.
#pragma once

#include "model/body.h"
#include "physics/kernel.h"

// Vertices of the piece, and the cells that lend them their materials: one twice, or two.
typedef struct {
    Index corners[4], cells[2];
} Site;

typedef LIST(Site) Sites;

// They include all that touch an owned vertex.
Sites body_sites(Scope *scope, const Body *body, StencilKind kind);

// Between two vertices. Of the cells at hand, it has one of the first region and one of the last.
Site site_among(const Body *body, Index from, Index to, const Index *cells, Index count);

// The shape of a cell in the mesh and the texture.
RestShape cell_shape(const Body *body, Index cell);

// The corner of a triangle that is no end of one of its edges.
static inline Index wing_of(const Piece *piece, Index triangle, const Index *edge) {
    const Index *corners = piece_cell(piece, triangle);
    return corners[0] + corners[1] + corners[2] - edge[0] - edge[1];
}

// The side of a triangle that such an edge is.
static inline int side_at(const Piece *piece, Index triangle, const Index *edge) {
    const Index *corners = piece_cell(piece, triangle), wing = wing_of(piece, triangle, edge);
    return corners[0] == wing ? 0 : corners[1] == wing ? 1 : 2;
}
