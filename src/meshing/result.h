// From the mesher's tets to a mesh with groups.
#pragma once

#include "mesh/classes.h"
#include "meshing/tets.h"

typedef struct {
    Mesh mesh;
    const Index *patch_of; // each triangle
} Result;

// The tets have no free slots. `classes` are those of the input's triangles.
Result result_of_tets(Scope *scope, const Tets *tets, const Mesh *input, const CellClasses *classes,
                      const Index *class_of_patch);

// Gives the vertices, and the cells of each dimension, the input ids 1, 2, ...
void number_from_one(Scope *scope, Mesh *mesh);
