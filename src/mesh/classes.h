// The cells of one dimension, sorted by which groups they are in.
#pragma once

#include "base/buckets.h"
#include "mesh/mesh.h"

typedef struct {
    Index count;
    Index *of_cell;
    Buckets cells, groups; // of each class, rising
} CellClasses;

CellClasses classify_cells(Scope *scope, const Mesh *mesh, int dimension);
