// Regular meshes. Vertices are numbered with x fastest, and input ids count from 0.
#pragma once

#include "geometry/bisection.h"
#include "mesh/mesh.h"

// A box has six tets in each cell, round the diagonal from its min to its max corner. A grid lies
// in the plane z = 0 and faces +z, with each cell cut along that diagonal; its uv are its x and y.
typedef struct {
    int dimension; // TETS for a box, TRIANGLES for a grid
    Vec3 min, max;
    int cells[3]; // a grid has 0 along z
} Lattice;

// They may be too many for any integer.
double lattice_vertex_count(const Lattice *lattice);
double lattice_cell_count(const Lattice *lattice);

// All of it. An empty range, or more than LIMIT_CELLS, is bad input at `place`.
Mesh lattice_mesh(Scope *scope, const Lattice *lattice, Place place);

// What lies within each brick, one after another, with the input ids that it has in the whole.
Mesh lattice_bricks(Scope *scope, const Lattice *lattice, const Brick *bricks, int count);
Index brick_cell_count(const Lattice *lattice, Brick brick);
