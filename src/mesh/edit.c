#include "mesh/edit.h"

#include "geometry/triangles.h"
#include "mesh/quadratic.h"

#include <string.h>

static void move_cell(Mesh *mesh, int dimension, Index from, Index to) {
    const Cells *cells = &mesh->cells[dimension];
    const int mids = mid_edge_count(dimension);
    memmove(cell_corners(mesh, dimension, to), cell_corners(mesh, dimension, from),
            (size_t)(dimension + 1) * sizeof(Index));
    if (cells->mid_edges)
        memmove(&cells->mid_edges[mids * to], &cells->mid_edges[mids * from],
                (size_t)mids * sizeof(Index));
    if (dimension == TRIANGLES && mesh->uv)
        mesh->uv[to] = mesh->uv[from];
    cells->input_id[to] = cells->input_id[from];
}

static void renumber_group(Group *group, int dimension, const Index *new_index) {
    Index *cells = group->cells[dimension], kept = 0;
    for (Index i = 0; i < group->count[dimension]; i++)
        if (new_index[cells[i]] != DROPPED)
            cells[kept++] = new_index[cells[i]];
    group->count[dimension] = kept;
    group_sort_cells(group, dimension);
}

Index mesh_remove_cells(Scope *scope, Mesh *mesh, int dimension, const Index *fate) {
    const Index count = mesh->cells[dimension].count;
    Scope *scratch = scope_open(scope);
    Index *new_index = NEW(scratch, Index, count), kept = 0;
    for (Index cell = 0; cell < count; cell++) {
        if (fate[cell] != cell) {
            new_index[cell] = fate[cell] == DROPPED ? DROPPED : new_index[fate[cell]];
            continue;
        }
        if (kept < cell)
            move_cell(mesh, dimension, cell, kept);
        new_index[cell] = kept++;
    }
    mesh->cells[dimension].count = kept;
    for (int g = 0; g < mesh->group_count; g++)
        renumber_group(&mesh->groups[g], dimension, new_index);
    scope_close(scratch);
    return count - kept;
}

void mesh_keep_cells(Scope *scope, Mesh *mesh, int dimension, const Index *kept, Index count) {
    Index *fate = NEW(scope, Index, mesh->cells[dimension].count);
    for (Index cell = 0; cell < mesh->cells[dimension].count; cell++)
        fate[cell] = DROPPED;
    for (Index i = 0; i < count; i++)
        fate[kept[i]] = kept[i];
    mesh_remove_cells(scope, mesh, dimension, fate);
}

bool *mesh_used_vertices(Scope *scope, const Mesh *mesh, int dimension) {
    const Cells *cells = &mesh->cells[dimension];
    bool *used = NEW(scope, bool, mesh->vertex_count);
    for (Index i = 0; i < (dimension + 1) * cells->count; i++)
        used[cells->corners[i]] = true;
    for (Index i = 0; cells->mid_edges && i < mid_edge_count(dimension) * cells->count; i++)
        used[cells->mid_edges[i]] = true;
    return used;
}

static void renumber_corners(Scope *scope, Mesh *mesh, int dimension, const Index *new_index) {
    Index *fate = NEW(scope, Index, mesh->cells[dimension].count);
    for (Index cell = 0; cell < mesh->cells[dimension].count; cell++) {
        Index *corners = cell_corners(mesh, dimension, cell);
        fate[cell] = cell;
        for (int k = 0; k <= dimension; k++) {
            corners[k] = new_index[corners[k]];
            if (corners[k] == DROPPED)
                fate[cell] = DROPPED;
        }
    }
    mesh_remove_cells(scope, mesh, dimension, fate);
}

void mesh_keep_used_corners(Scope *scope, Mesh *mesh) {
    for (int d = 0; d < DIMENSIONS; d++)
        mesh->cells[d].mid_edges = NULL;
    mesh_keep_used_nodes(scope, mesh);
}

void mesh_keep_used_nodes(Scope *scope, Mesh *mesh) {
    for (int d = 0; d < TETS; d++)
        mesh->cells[d].mid_edges = NULL;
    Scope *scratch = scope_open(scope);
    const bool *used = mesh_used_vertices(scratch, mesh, mesh_dimension(mesh));
    Index *new_index = NEW(scratch, Index, mesh->vertex_count), kept = 0;
    for (Index v = 0; v < mesh->vertex_count; v++) {
        new_index[v] = used[v] ? kept : DROPPED;
        if (used[v]) {
            mesh->points[kept] = mesh->points[v];
            mesh->input_id[kept++] = mesh->input_id[v];
        }
    }
    mesh->vertex_count = kept;
    for (int d = 0; d < DIMENSIONS; d++)
        renumber_corners(scratch, mesh, d, new_index);
    for (Index k = 0; mesh_is_quadratic(mesh) && k < TET_EDGES * mesh->cells[TETS].count; k++)
        mesh->cells[TETS].mid_edges[k] = new_index[mesh->cells[TETS].mid_edges[k]];
    scope_close(scratch);
}

void mesh_reorder_tet(Mesh *mesh, Index tet, const int order[4]) {
    Index old[CURVED_TET_NODES];
    mesh_cell_nodes(mesh, TETS, tet, old);
    for (int k = 0; k < 4; k++)
        cell_corners(mesh, TETS, tet)[k] = old[order[k]];
    for (int e = 0; e < TET_EDGES && mesh_is_quadratic(mesh); e++)
        mesh->cells[TETS].mid_edges[TET_EDGES * tet + e] =
            old[NODE_BETWEEN[order[EDGE_ENDS[e][0]]][order[EDGE_ENDS[e][1]]]];
}

void mesh_turn_cell(Mesh *mesh, int dimension, Index cell) {
    if (dimension == TETS) {
        mesh_reorder_tet(mesh, cell, (int[]){0, 2, 1, 3});
        return;
    }
    triangles_turn(cell_corners(mesh, dimension, cell), 1);
    if (mesh->uv) {
        const TriangleUv uv = mesh->uv[cell];
        mesh->uv[cell] = (TriangleUv){{uv.u[0], uv.u[2], uv.u[1]}, {uv.v[0], uv.v[2], uv.v[1]}};
    }
}

Index mesh_orient_tets(Mesh *mesh) {
    Index turned = 0;
    for (Index tet = 0; tet < mesh->cells[TETS].count; tet++)
        if (simplex_size(mesh->points, cell_corners(mesh, TETS, tet), TETS) < 0) {
            mesh_turn_cell(mesh, TETS, tet);
            turned++;
        }
    return turned;
}
