// What VTK's legacy and XML files have in common: arrays of points and of typed cells.
#pragma once

#include "mesh/formats/builder.h"
#include "mesh/formats/typed.h"

typedef enum {
    VTK_VERTEX = 1,
    VTK_POLY_VERTEX = 2,
    VTK_LINE = 3,
    VTK_POLY_LINE = 4,
    VTK_TRIANGLE = 5,
    VTK_TRIANGLE_STRIP = 6,
    VTK_POLYGON = 7,
    VTK_PIXEL = 8,
    VTK_QUAD = 9,
    VTK_TETRA = 10,
    VTK_QUADRATIC_EDGE = 21,
    VTK_QUADRATIC_TRIANGLE = 22,
    VTK_QUADRATIC_TETRA = 24,
    VTK_LAGRANGE_CURVE = 68,
    VTK_LAGRANGE_TRIANGLE = 69,
    VTK_LAGRANGE_TETRAHEDRON = 71,
} VtkCellType;

typedef struct {
    const char *name;
    ValueType type;
    Index count;
    double *values;
} VtkArray;

typedef struct {
    VtkArray points, connectivity, types;
    VtkArray ends;        // of each cell in `connectivity`
    LIST(VtkArray) marks; // arrays of one whole number for each cell
} VtkGrid;

// An array with more values is taken for ids, and gives no groups.
enum { LIMIT_VTK_GROUPS = 1000 };

// Reads so many values from where the scanner stands.
VtkArray vtk_scan_array(Scanner *scanner, const char *name, ValueType type, int64_t count);

// Bytes that are all 0 or 1 mark the group NAME. Other marks give the groups NAME_VALUE.
void vtk_add_grid(MeshBuilder *builder, const VtkGrid *grid);
