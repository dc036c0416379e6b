#include "mesh/mesh.h"

#include "base/buckets.h"
#include "base/spelling.h"
#include "base/wording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int mesh_cell_nodes(const Mesh *mesh, int dimension, Index cell, Index *nodes) {
    const Cells *cells = &mesh->cells[dimension];
    const int corners = dimension + 1, middles = cells->mid_edges ? mid_edge_count(dimension) : 0;
    for (int k = 0; k < corners; k++)
        nodes[k] = cells->corners[corners * cell + k];
    for (int k = 0; k < middles; k++)
        nodes[corners + k] = cells->mid_edges[middles * cell + k];
    return corners + middles;
}

Vec3 cell_middle(const Mesh *mesh, int dimension, Index cell) {
    Vec3 sum = {0};
    for (int k = 0; k <= dimension; k++)
        sum = add(sum, mesh->points[cell_corners(mesh, dimension, cell)[k]]);
    return scale(1.0 / (dimension + 1), sum);
}

const char *describe_cell(Scope *scope, const Mesh *mesh, Index cell) {
    const int dimension = mesh_dimension(mesh);
    return scope_format(scope, "%s %s%" PRId64 " of %s, at %s", cell_name(dimension),
                        mesh->cell_ids_are_lines ? "on line " : "",
                        mesh->cells[dimension].input_id[cell], mesh->source,
                        point_text(scope, cell_middle(mesh, dimension, cell)));
}

const char *cell_name(int dimension) {
    static const char *const names[DIMENSIONS] = {"point", "segment", "triangle", "tet"};
    return names[dimension];
}

int mesh_dimension(const Mesh *mesh) {
    int dimension = TETS;
    while (dimension > POINTS && mesh->cells[dimension].count == 0)
        dimension--;
    return dimension;
}

Mesh mesh_with_names(Scope *scope, const Mesh *model) {
    const Mesh mesh = {.source = scope_format(scope, "%s", model->source),
                       .cell_ids_are_lines = model->cell_ids_are_lines,
                       .group_count = model->group_count,
                       .groups = NEW(scope, Group, model->group_count)};
    for (int g = 0; g < model->group_count; g++)
        mesh.groups[g].name = scope_format(scope, "%s", model->groups[g].name);
    return mesh;
}

const Group *mesh_find_group(const Mesh *mesh, const char *name) {
    for (int g = 0; g < mesh->group_count; g++)
        if (strcmp(mesh->groups[g].name, name) == 0)
            return &mesh->groups[g];
    return NULL;
}

const Group *mesh_require_group(Scope *scope, const Mesh *mesh, const char *name, Place mention) {
    const Group *group = mesh_find_group(mesh, name);
    if (group)
        return group;
    const char **names = NEW(scope, const char *, mesh->group_count);
    for (int g = 0; g < mesh->group_count; g++)
        names[g] = mesh->groups[g].name;
    fail_input(scope, mention, "%s has no group '%s'; %s", mesh->source, name,
               suggest(scope, name, names, mesh->group_count));
}

double simplex_size(const Vec3 *points, const Index *corners, int dimension) {
    if (dimension == POINTS)
        return 1;
    const Vec3 origin = points[corners[0]], side = sub(points[corners[1]], origin);
    if (dimension == SEGMENTS)
        return norm(side);
    const Vec3 normal = cross(side, sub(points[corners[2]], origin));
    if (dimension == TRIANGLES)
        return norm(normal) / 2;
    return dot(normal, sub(points[corners[3]], origin)) / 6;
}

void group_sort_cells(Group *group, int dimension) {
    Index *cells = group->cells[dimension];
    const Index count = group->count[dimension];
    Index kept = 1;
    while (kept < count && cells[kept - 1] < cells[kept])
        kept++;
    if (kept >= count)
        return;

    qsort(cells, (size_t)count, sizeof *cells, compare_indices);
    kept = 1;
    for (Index i = 1; i < count; i++)
        if (cells[i] != cells[kept - 1])
            cells[kept++] = cells[i];
    group->count[dimension] = kept;
}
