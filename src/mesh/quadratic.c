#include "mesh/quadratic.h"

#include "base/wording.h"
#include "mesh/topology.h"

#include <inttypes.h>

int mesh_cell_points(const Mesh *mesh, int dimension, Index cell, Vec3 *points) {
    Index nodes[CURVED_TET_NODES];
    const int count = mesh_cell_nodes(mesh, dimension, cell, nodes);
    for (int n = 0; n < count; n++)
        points[n] = mesh->points[nodes[n]];
    return count;
}

// Of mid_edges[k].
static Index edge_of_middle(const Mesh *mesh, Buckets edges, Index k) {
    const Index *corners = cell_corners(mesh, TETS, k / TET_EDGES);
    const int *ends = EDGE_ENDS[k % TET_EDGES];
    return edge_between(edges, corners[ends[0]], corners[ends[1]]);
}

Middles mesh_middles(Scope *scope, const Mesh *mesh) {
    const Buckets edges = mesh_edges(scope, mesh);
    const Middles middles = {edges, NEW(scope, Index, edges.first[mesh->vertex_count])};
    for (Index k = 0; k < TET_EDGES * mesh->cells[TETS].count; k++)
        middles.vertices[edge_of_middle(mesh, edges, k)] = mesh->cells[TETS].mid_edges[k];
    return middles;
}

Middles new_middles(Scope *scope, const Mesh *mesh, Buckets edges) {
    const Middles middles = {edges, NEW(scope, Index, edges.first[mesh->vertex_count])};
    for (Index e = 0; e < edges.first[mesh->vertex_count]; e++)
        middles.vertices[e] = mesh->vertex_count + e;
    return middles;
}

Index middle_between(const Middles *middles, Index a, Index b) {
    const Index edge = edge_between(middles->edges, a, b);
    return edge == NO_EDGE ? NO_MIDDLE : middles->vertices[edge];
}

bool add_middles(const Middles *middles, int dimension, Index *nodes) {
    bool has_all = true;
    for (int e = 0; e < mid_edge_count(dimension); e++) {
        nodes[dimension + 1 + e] =
            middle_between(middles, nodes[EDGE_ENDS[e][0]], nodes[EDGE_ENDS[e][1]]);
        has_all &= nodes[dimension + 1 + e] != NO_MIDDLE;
    }
    return has_all;
}

Mesh mesh_with_middles(Scope *scope, const Mesh *mesh, const Middles *middles) {
    const Buckets edges = middles->edges;
    Mesh more = *mesh;
    more.vertex_count += edges.first[mesh->vertex_count];
    more.points = NEW(scope, Vec3, more.vertex_count);
    more.input_id = NEW(scope, GlobalId, more.vertex_count);
    for (Index v = 0; v < mesh->vertex_count; v++) {
        more.points[v] = mesh->points[v];
        more.input_id[v] = mesh->input_id[v];
        for (Index e = edges.first[v]; e < edges.first[v + 1]; e++) {
            more.points[middles->vertices[e]] =
                scale(0.5, add(mesh->points[v], mesh->points[edges.values[e]]));
            more.input_id[middles->vertices[e]] = NEW_VERTEX;
        }
    }
    return more;
}

Mesh mesh_raise(Scope *scope, const Mesh *mesh, Buckets edges) {
    Scope *scratch = scope_open(scope);
    const Middles middles = new_middles(scratch, mesh, edges);
    Mesh raised = mesh_with_middles(scope, mesh, &middles);
    Cells *tets = &raised.cells[TETS];
    tets->mid_edges = NEW(scope, Index, TET_EDGES * tets->count);
    for (Index k = 0; k < TET_EDGES * tets->count; k++)
        tets->mid_edges[k] = middles.vertices[edge_of_middle(mesh, edges, k)];
    scope_close(scratch);
    return raised;
}

Mesh mesh_of_corners(Scope *scope, const Mesh *mesh, Index *corner_of) {
    const Cells *tets = &mesh->cells[TETS];
    for (Index v = 0; v < mesh->vertex_count; v++)
        corner_of[v] = 0;
    for (Index k = 0; k < 4 * tets->count; k++)
        corner_of[tets->corners[k]] = 1;
    Mesh corners = {mesh->source};
    for (Index v = 0; v < mesh->vertex_count; v++)
        corner_of[v] = corner_of[v] ? corners.vertex_count++ : -1;
    corners.points = NEW(scope, Vec3, corners.vertex_count);
    corners.cells[TETS] = (Cells){tets->count, NEW(scope, Index, 4 * tets->count)};
    for (Index k = 0; k < 4 * tets->count; k++) {
        corners.cells[TETS].corners[k] = corner_of[tets->corners[k]];
        corners.points[corner_of[tets->corners[k]]] = mesh->points[tets->corners[k]];
    }
    for (Index k = 0; k < TET_EDGES * tets->count; k++) {
        const Index middle = tets->mid_edges[k];
        corner_of[middle] =
            cell_corners(&corners, TETS, k / TET_EDGES)[EDGE_ENDS[k % TET_EDGES][middle % 2]];
    }
    return corners;
}

void mesh_refuse_loose_middles(Scope *scope, const Mesh *mesh, Place mention) {
    enum { CORNER = -1 };
    Scope *scratch = scope_open(scope);
    const Cells *tets = &mesh->cells[TETS];
    const Middles middles = mesh_middles(scratch, mesh);
    Index *role = NEW(scratch, Index, mesh->vertex_count); // or one more than its edge
    for (Index k = 0; k < 4 * tets->count; k++)
        role[tets->corners[k]] = CORNER;
    for (Index k = 0; k < TET_EDGES * tets->count; k++) {
        const Index edge = edge_of_middle(mesh, middles.edges, k), middle = tets->mid_edges[k];
        const bool is_taken = role[middle] != 0 && role[middle] != edge + 1;
        if (is_taken || middles.vertices[edge] != middle)
            fail_input(scope, mention,
                       "%s, has node %" PRId64 " on an edge, %s; merge the mesh's nodes, or set "
                       "order: 1 to use the corners alone",
                       describe_cell(scope, mesh, k / TET_EDGES), mesh->input_id[middle],
                       is_taken ? "though that node is a corner or on another edge too"
                                : "where its neighbour has another");
        role[middle] = edge + 1;
    }
    scope_close(scratch);
}

void mesh_refuse_folded_tets(Scope *scope, const Mesh *mesh, Place mention) {
    Index count = 0, first = 0;
    Vec3 spot = {0};
    for (Index tet = mesh->cells[TETS].count - 1; tet >= 0; tet--) {
        Vec3 nodes[CURVED_TET_NODES];
        mesh_cell_points(mesh, TETS, tet, nodes);
        if (curved_tet_folds(nodes, &spot)) {
            count++;
            first = tet;
        }
    }
    if (count > 0)
        fail_input(scope, mention,
                   "%s, is so curved that its Jacobian is negative at %s%s; mesh more "
                   "finely there, untangle it (gmsh -optimize_ho), or set order: 1",
                   describe_cell(scope, mesh, first), point_text(scope, spot),
                   count > 1 ? scope_format(scope, " (the first of %d)", count) : "");
}
