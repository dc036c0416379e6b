// The skin of a solid, as far as it touches a rank's own vertices.
#pragma once

#include "parallel/piece.h"

typedef struct {
    Index count;
    int size;        // of a face: 3, or 6 with the middles of its edges
    Index *vertices; // of the piece; the faces look outward
    Index *tets;     // that each lies on
} Skin;

Skin piece_skin(Scope *scope, const Piece *piece, int rank);

// The flat triangles that stand in for it: its faces, or four for each quadratic one.
Cells skin_cells(Scope *scope, const Skin *skin);
