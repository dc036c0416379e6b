// The faces of a solid that lie in one tet only.
#pragma once

#include "mesh/topology.h"

typedef struct {
    Index count;
    int size;        // of a face: 3, or 6 with the middles of its edges
    Index *vertices; // a face looks outward, unless its tet is inverted
    Index *tets;     // that each lies on
} Boundary;

// `faces` are those of the mesh's tets, and give the order.
Boundary mesh_boundary(Scope *scope, const Mesh *mesh, const Simplices *faces);
// The flat triangles that stand in for it: its faces, or four for each quadratic one.
Cells boundary_triangles(Scope *scope, const Boundary *boundary);
