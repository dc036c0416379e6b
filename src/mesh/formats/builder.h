// Collects what a reader finds into a mesh. Faults are reported where the scanner stands.
#pragma once

#include "mesh/formats/scanner.h"
#include "mesh/mesh.h"

// Keeps the memory of the groups in proportion to the file.
enum { LIMIT_GROUPS_PER_CELL = 100 };

// The cells first to first + count − 1 of one dimension belong to a group.
typedef struct {
    int group, dimension;
    Index first, count;
} Membership;

typedef struct {
    LIST(Index) corners, mid_edges;
    LIST(GlobalId) ids;
} CellList;

// It starts with the two first members alone.
typedef struct {
    Scope *scope; // of the mesh; the scanner's scope holds what is needed only while reading
    Scanner *scanner;
    LIST(Vec3) points;
    LIST(GlobalId) point_ids;
    CellList cells[DIMENSIONS];
    LIST(TriangleUv) uv; // of no triangle, or of all: zero where a polygon has none
    LIST(const char *) group_names;
    LIST(Membership) memberships;
} MeshBuilder;

Index builder_add_vertex(MeshBuilder *builder, Vec3 point, GlobalId id);

// `nodes` are the corners, and then for a quadratic cell its mid-edge nodes in VTK's order.
void builder_add_cell(MeshBuilder *builder, int dimension, const Index *nodes, bool quadratic,
                      GlobalId id);
// Adds its triangles. `uv` is NULL, or has texture coordinates for each corner in x and y.
void builder_add_polygon(MeshBuilder *builder, const Index *corners, const Vec3 *uv, int count,
                         GlobalId id);

// Groups that end with the same name become one.
int builder_add_group(MeshBuilder *builder, const char *name);
// Puts the cells of one dimension, from `first` to the latest, in a group.
void builder_join_group(MeshBuilder *builder, int group, int dimension, Index first);
// The same for any `count` cells from `first`.
void builder_join_cells(MeshBuilder *builder, int group, int dimension, Index first, Index count);

static inline Index builder_cell_count(const MeshBuilder *builder, int dimension) {
    return builder->cells[dimension].ids.count;
}

// Refuses hexahedra and their like. `what` is a plural.
_Noreturn void builder_refuse_cells(const MeshBuilder *builder, const char *what);

// The vertices and cells so far, until the next is added.
Mesh builder_mesh(const MeshBuilder *builder);
// With its groups and uv.
Mesh builder_finish(const MeshBuilder *builder);
