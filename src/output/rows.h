// Which vertices and cells of a body or an obstacle this rank writes.
#pragma once

#include "contact/obstacles/obstacle.h"
#include "io/parallel_file.h"

typedef struct {
    const char *name;
    const Body *body; // NULL for an obstacle
    Index vertex_count, cell_count;
    Index *cells; // of the piece; a body's vertices are its owned nodes, in their order
    Slab vertex_slab, cell_slab;
    Slab piece_slab;          // as `cell_slab`, for an array with all cells of the piece
    const Obstacle *obstacle; // NULL for a body
    Triangles drawing;        // of an obstacle, which rank 0 writes
} Rows;

// Collective. For each body, and then for each obstacle.
const Rows *rows_create(Scope *scope, const Model *model, const Obstacle *obstacles);
