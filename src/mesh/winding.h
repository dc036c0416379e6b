// Which way the triangles of a surface face.
#pragma once

#include "geometry/bounds.h"
#include "mesh/topology.h"

// Triangles joined by edges that lie in exactly two triangles.
typedef struct {
    Index triangle_count;
    bool orientable;
    bool closed;   // orientable, and without a rim
    double volume; // if closed: positive when most of its triangles face outward
    Bounds bounds;
} Sheet;

typedef struct {
    Index sheet_count;
    Sheet *sheets;
    // For each triangle: its sheet, and whether it is wound against most of that sheet. None is
    // in a sheet that is not orientable.
    Index *sheet;
    bool *dissents;
} Winding;

// `edges` are those of the mesh's triangles.
Winding mesh_winding(Scope *scope, const Mesh *mesh, const Simplices *edges);

// Whether the sheet is closed and most of its triangles face inward.
bool sheet_is_inside_out(const Sheet *sheet);
