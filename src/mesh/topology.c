#include "mesh/topology.h"

#include <stdlib.h>
#include <string.h>

// Numbers the distinct pairs (label, vertex), in place of the labels, and gives their number.
static Index split_labels(Scope *scope, Index *labels, Index label_count, const Index *vertices,
                          Index vertex_count, Index count) {
    Scope *scratch = scope_open(scope);
    const Buckets buckets = indices_by_key(scratch, labels, count, label_count);
    Index *latest_pair = NEW(scratch, Index, vertex_count); // counted from 1
    Index pair_count = 0;
    for (Index label = 0; label < label_count; label++) {
        const Index earlier_pairs = pair_count;
        for (Index k = buckets.first[label]; k < buckets.first[label + 1]; k++) {
            const Index item = buckets.values[k];
            Index *pair = &latest_pair[vertices[item]];
            if (*pair <= earlier_pairs)
                *pair = ++pair_count;
            labels[item] = *pair - 1;
        }
    }
    scope_close(scratch);
    return pair_count;
}

// The simplices of one dimension within a cell, as its corners.
typedef struct {
    int count, corners[6][DIMENSIONS];
} Parts;

static const Parts *parts_of_cell(int cell_dimension, int dimension) {
    static const Parts whole = {1, {{0, 1, 2, 3}}};
    static const Parts triangle_edges = {3, {{0, 1}, {1, 2}, {2, 0}}};
    static const Parts tet_edges = {6, {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}}};
    static const Parts tet_faces = {4, {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}};
    if (dimension == cell_dimension)
        return &whole;
    if (cell_dimension == TRIANGLES)
        return &triangle_edges;
    return dimension == SEGMENTS ? &tet_edges : &tet_faces;
}

// Column k holds the k-th lowest vertex of every part of every cell.
static void list_sorted_parts(const Mesh *mesh, int cell_dimension, int dimension,
                              Index *const *columns) {
    const Parts *parts = parts_of_cell(cell_dimension, dimension);
    for (Index cell = 0, row = 0; cell < mesh->cells[cell_dimension].count; cell++) {
        const Index *corners = cell_corners(mesh, cell_dimension, cell);
        for (int p = 0; p < parts->count; p++, row++)
            for (int k = 0; k <= dimension; k++) {
                Index highest = corners[parts->corners[p][k]];
                for (int j = 0; j < k; j++) {
                    const Index other = columns[j][row];
                    columns[j][row] = other < highest ? other : highest;
                    highest = other < highest ? highest : other;
                }
                columns[k][row] = highest;
            }
    }
}

// For each part of each cell, the first with the same vertices. A radix sort does it, so that no
// vertex is slow for having many neighbours.
static Index *first_equal_parts(Scope *scope, const Mesh *mesh, int cell_dimension, int dimension) {
    const Index count =
        mesh->cells[cell_dimension].count * parts_of_cell(cell_dimension, dimension)->count;
    Scope *scratch = scope_open(scope);
    Index *labels = NEW(scope, Index, count), *columns[DIMENSIONS] = {labels};
    for (int k = 1; k <= dimension; k++)
        columns[k] = NEW(scratch, Index, count);
    list_sorted_parts(mesh, cell_dimension, dimension, columns);

    Index label_count = mesh->vertex_count;
    for (int k = 1; k <= dimension; k++)
        label_count =
            split_labels(scratch, labels, label_count, columns[k], mesh->vertex_count, count);

    Index *first = NEW(scratch, Index, label_count);
    for (Index i = count - 1; i >= 0; i--)
        first[labels[i]] = i;
    for (Index i = 0; i < count; i++)
        labels[i] = first[labels[i]];
    scope_close(scratch);
    return labels;
}

Index *mesh_first_twins(Scope *scope, const Mesh *mesh, int dimension) {
    return first_equal_parts(scope, mesh, dimension, dimension);
}

Simplices mesh_simplices(Scope *scope, const Mesh *mesh, int cell_dimension, int dimension) {
    const Parts *parts = parts_of_cell(cell_dimension, dimension);
    const Index part_count = mesh->cells[cell_dimension].count * parts->count;
    Scope *scratch = scope_open(scope);
    Index *simplex_of = first_equal_parts(scratch, mesh, cell_dimension, dimension);
    Index count = 0;
    for (Index i = 0; i < part_count; i++)
        simplex_of[i] = simplex_of[i] == i ? count++ : simplex_of[simplex_of[i]];
    const Buckets uses = indices_by_key(scope, simplex_of, part_count, count);
    scope_close(scratch);

    Index *corners = NEW(scope, Index, (dimension + 1) * count);
    for (Index s = 0; s < count; s++) {
        const Index part = uses.values[uses.first[s]];
        const Index *cell = cell_corners(mesh, cell_dimension, part / parts->count);
        for (int k = 0; k <= dimension; k++)
            corners[(dimension + 1) * s + k] = cell[parts->corners[part % parts->count][k]];
    }
    for (Index i = 0; i < part_count; i++)
        uses.values[i] /= parts->count;
    return (Simplices){count, corners, uses.first, uses.values};
}

Buckets mesh_vertex_uses(Scope *scope, const Mesh *mesh) {
    const int dimension = mesh_dimension(mesh);
    const Cells *cells = &mesh->cells[dimension];
    return indices_by_key(scope, cells->corners, (dimension + 1) * cells->count,
                          mesh->vertex_count);
}

VertexGraph mesh_vertex_graph(Scope *scope, const Mesh *mesh) {
    const int dimension = mesh_dimension(mesh), width = dimension + 1;
    const Cells *cells = &mesh->cells[dimension];
    Scope *scratch = scope_open(scope);
    const Buckets uses = mesh_vertex_uses(scratch, mesh);
    Index *neighbours = NEW(scratch, Index, dimension * width * cells->count);
    Index *seen_from = NEW(scratch, Index, mesh->vertex_count);
    memset(seen_from, -1, (size_t)mesh->vertex_count * sizeof *seen_from);

    Index *first = NEW(scope, Index, mesh->vertex_count + 1), count = 0;
    for (Index v = 0; v < mesh->vertex_count; v++) {
        seen_from[v] = v;
        for (Index use = uses.first[v]; use < uses.first[v + 1]; use++) {
            const Index *corners = cell_corners(mesh, dimension, uses.values[use] / width);
            for (int k = 0; k < width; k++)
                if (seen_from[corners[k]] != v) {
                    seen_from[corners[k]] = v;
                    neighbours[count++] = corners[k];
                }
        }
        first[v + 1] = count;
    }
    const VertexGraph graph = {first, COPY(scope, neighbours, count)};
    scope_close(scratch);
    return graph;
}

Buckets mesh_edges(Scope *scope, const Mesh *mesh) {
    Scope *scratch = scope_open(scope);
    const VertexGraph graph = mesh_vertex_graph(scratch, mesh);
    Pair *pairs = NEW(scratch, Pair, graph.first[mesh->vertex_count] / 2);
    Index count = 0;
    for (Index v = 0; v < mesh->vertex_count; v++)
        for (Index k = graph.first[v]; k < graph.first[v + 1]; k++)
            if (graph.neighbours[k] < v)
                pairs[count++] = (Pair){graph.neighbours[k], v};
    const Buckets edges = sort_into_buckets(scope, pairs, count, mesh->vertex_count);
    scope_close(scratch);
    return edges;
}

Index edge_between(Buckets edges, Index a, Index b) {
    const Index low = a < b ? a : b, high = a < b ? b : a, *first = edges.first;
    const Index *edge =
        bsearch(&high, edges.values + first[low], (size_t)(first[low + 1] - first[low]),
                sizeof high, compare_indices);
    return edge ? (Index)(edge - edges.values) : NO_EDGE;
}

Index graph_components(Scope *scope, VertexGraph graph, Index vertex_count, const int *part,
                       Index *component) {
    Scope *scratch = scope_open(scope);
    Index *pending = NEW(scratch, Index, vertex_count), count = 0;
    for (Index v = 0; v < vertex_count; v++)
        component[v] = -1;
    for (Index seed = 0; seed < vertex_count; seed++) {
        if (component[seed] >= 0)
            continue;
        component[seed] = count;
        pending[0] = seed;
        for (Index pending_count = 1; pending_count > 0;) {
            const Index v = pending[--pending_count];
            for (Index k = graph.first[v]; k < graph.first[v + 1]; k++)
                if (component[graph.neighbours[k]] < 0 &&
                    (!part || part[graph.neighbours[k]] == part[seed])) {
                    component[graph.neighbours[k]] = count;
                    pending[pending_count++] = graph.neighbours[k];
                }
        }
        count++;
    }
    scope_close(scratch);
    return count;
}

static Index root_of(Index *parent, Index v) {
    for (; parent[v] != v; v = parent[v])
        parent[v] = parent[parent[v]];
    return v;
}

// By union-find, which needs no graph. A parent is lower than its child, so one rising pass numbers
// the components by their lowest vertices.
Index mesh_components(Scope *scope, const Mesh *mesh, Index *component) {
    const int dimension = mesh_dimension(mesh);
    Scope *scratch = scope_open(scope);
    Index *parent = NEW(scratch, Index, mesh->vertex_count), count = 0;
    for (Index v = 0; v < mesh->vertex_count; v++)
        parent[v] = v;
    for (Index cell = 0; cell < mesh->cells[dimension].count; cell++) {
        const Index *corners = cell_corners(mesh, dimension, cell);
        Index lowest = root_of(parent, corners[0]);
        for (int k = 1; k <= dimension; k++) {
            const Index other = root_of(parent, corners[k]);
            const Index lower = other < lowest ? other : lowest;
            parent[other] = parent[lowest] = lower;
            lowest = lower;
        }
    }
    for (Index v = 0; v < mesh->vertex_count; v++)
        component[v] = parent[v] == v ? count++ : component[parent[v]];
    scope_close(scratch);
    return count;
}
