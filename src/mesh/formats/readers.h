// One reader for each format. It fills the builder from the builder's scanner, and finishes it.
#pragma once

#include "mesh/formats/builder.h"

Mesh read_gmsh(MeshBuilder *builder);
Mesh read_obj(MeshBuilder *builder);
Mesh read_abaqus(MeshBuilder *builder);
Mesh read_vtk(MeshBuilder *builder);
Mesh read_vtu(MeshBuilder *builder);
Mesh read_tetgen(MeshBuilder *builder);
Mesh read_medit(MeshBuilder *builder);
Mesh read_stl(MeshBuilder *builder);
Mesh read_ply(MeshBuilder *builder);
