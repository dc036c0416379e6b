// One writer for each format that `pliant convert` makes. Every number keeps all its digits.
#pragma once

#include "mesh/classes.h"
#include "mesh/formats/formats.h"

MeshWriter write_gmsh, write_obj, write_vtu;

// One number for each vertex or each cell: `values`, or else `mask`.
typedef struct {
    const char *name;
    const double *values;
    const uint8_t *mask;
} VtuField;

typedef LIST(VtuField) VtuFields;

// The cells of the lowest dimension come first.
void write_vtu_with_fields(Scope *scope, const Mesh *mesh, VtuFields on_vertices,
                           VtuFields on_cells, FILE *out);
