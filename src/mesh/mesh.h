// A mesh of simplices, with named groups of them.
#pragma once

#include "base/diagnostics.h"
#include "base/vec3.h"

enum { POINTS, SEGMENTS, TRIANGLES, TETS, DIMENSIONS };

// The cells of one dimension d.
typedef struct {
    Index count;
    Index *corners;     // d + 1 vertices for each cell
    Index *mid_edges;   // NULL, or for quadratic cells d (d + 1) / 2 more each, in VTK's order
    GlobalId *input_id; // what the file calls each cell, for messages: a Gmsh tag, an OBJ line
} Cells;

// One name may cover cells of several dimensions, or none.
typedef struct {
    const char *name;
    Index count[DIMENSIONS];
    Index *cells[DIMENSIONS]; // rising indices into Mesh.cells[d]
} Group;

typedef struct {
    double u[3], v[3];
} TriangleUv;

typedef struct {
    const char *source; // the file's path, or the generator's name
    Index vertex_count;
    Vec3 *points;
    GlobalId *input_id; // what the file calls each vertex: a Gmsh tag, an OBJ index from 1
    Cells cells[DIMENSIONS];
    bool cell_ids_are_lines;
    Index
        implied[DIMENSIONS]; // as read: the cells that the file lacks, and only its groups call for
    TriangleUv *uv;          // NULL, or texture coordinates at the corners of each triangle
    int group_count;
    Group *groups;
} Mesh;

// No coordinate is larger, so that the square of a volume is still a double.
#define LIMIT_COORDINATE 1e30

// The nodes that a quadratic cell has beside its corners.
static inline int mid_edge_count(int dimension) {
    return dimension * (dimension + 1) / 2;
}

static inline Index *cell_corners(const Mesh *mesh, int dimension, Index cell) {
    return &mesh->cells[dimension].corners[(dimension + 1) * cell];
}

// Its corners, and then any mid-edge nodes that it lists. Gives their number.
int mesh_cell_nodes(const Mesh *mesh, int dimension, Index cell, Index *nodes);
// The mean of its corners.
Vec3 cell_middle(const Mesh *mesh, int dimension, Index cell);
// "tet 12 of part.msh, at (1, 0, 0.5)", for a cell of the highest dimension.
const char *describe_cell(Scope *scope, const Mesh *mesh, Index cell);

// "point", "segment", "triangle" or "tet".
const char *cell_name(int dimension);

// The highest dimension that has cells.
int mesh_dimension(const Mesh *mesh);

// A mesh without vertices or cells, whose source and groups are named like those of `model`.
Mesh mesh_with_names(Scope *scope, const Mesh *model);

// NULL if there is no such group.
const Group *mesh_find_group(const Mesh *mesh, const char *name);
// The same, but an unknown name is bad input at `mention`, with a suggestion.
const Group *mesh_require_group(Scope *scope, const Mesh *mesh, const char *name, Place mention);

// The length, area or signed volume of the straight simplex with these d + 1 corners; 1 for a
// point.
double simplex_size(const Vec3 *points, const Index *corners, int dimension);

// Puts the group's cells of one dimension in rising order, without repeats.
void group_sort_cells(Group *group, int dimension);
