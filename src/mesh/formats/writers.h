// One writer for each format that `pliant convert` makes. Every number keeps all its digits.
#pragma once

#include "base/buckets.h"
#include "mesh/formats/formats.h"

MeshWriter write_gmsh, write_obj, write_vtu;

// The cells of one dimension, sorted by which groups they are in.
typedef struct {
    Index count;
    Index *of_cell;
    Buckets cells, groups; // of each class, rising
} CellClasses;

CellClasses classify_cells(Scope *scope, const Mesh *mesh, int dimension);

// Its corners, and then any mid-edge nodes. Gives their number.
int stored_nodes(const Mesh *mesh, int dimension, Index cell, Index *nodes);
