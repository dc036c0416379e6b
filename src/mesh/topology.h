// What the cells of a mesh share.
#pragma once

#include "base/buckets.h"
#include "mesh/mesh.h"

// The distinct simplices of one dimension that lie in the cells of another: the faces of tets, the
// edges of triangles. Found in time linear in the number of cells.
typedef struct {
    Index count;
    // dimension + 1 vertices each, wound as in the first cell that has it: the face of a tet looks
    // outward, and the edge of a triangle runs with the triangle.
    Index *corners;
    // Simplex s lies in cells[first_cell[s]] to cells[first_cell[s + 1] - 1], which rise.
    Index *first_cell, *cells;
} Simplices;

static inline Index simplex_cell_count(const Simplices *simplices, Index simplex) {
    return simplices->first_cell[simplex + 1] - simplices->first_cell[simplex];
}

// For 0 < dimension < cell_dimension. The simplices come in the order of their first cells.
Simplices mesh_simplices(Scope *scope, const Mesh *mesh, int cell_dimension, int dimension);

// For each cell, the first one that has the same corners in any order: itself, unless a duplicate.
Index *mesh_first_twins(Scope *scope, const Mesh *mesh, int dimension);

// Bucket v holds the places of vertex v among the corners of the cells of the highest dimension.
Buckets mesh_vertex_uses(Scope *scope, const Mesh *mesh);

// Vertex v shares a cell with neighbours[first[v]] to neighbours[first[v + 1] - 1], in no
// particular order and without itself.
typedef struct {
    Index *first, *neighbours;
} VertexGraph;

// Of the cells of the highest dimension.
VertexGraph mesh_vertex_graph(Scope *scope, const Mesh *mesh);

// The edges of the highest cells, sorted: bucket v holds the neighbours above v, rising.
Buckets mesh_edges(Scope *scope, const Mesh *mesh);
// Its place among their values.
enum { NO_EDGE = -1 };
Index edge_between(Buckets edges, Index a, Index b);

// Labels each vertex with its connected component, in the order of the components' first
// vertices, and gives their number.
Index mesh_components(Scope *scope, const Mesh *mesh, Index *component);
// The same for any graph. With `part`, only links within one part connect.
Index graph_components(Scope *scope, VertexGraph graph, Index vertex_count, const int *part,
                       Index *component);
