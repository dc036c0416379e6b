#include "mesh/formats/builder.h"

#include "geometry/polygon.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void require_room(const MeshBuilder *builder, Index count, const char *item) {
    if (count >= LIMIT_CELLS)
        scan_fail(builder->scanner, "the file has more than the limit of %d %ss", LIMIT_CELLS,
                  item);
}

Index builder_add_vertex(MeshBuilder *builder, Vec3 point, GlobalId id) {
    require_room(builder, builder->points.count, "node");
    for (int axis = 0; axis < 3; axis++) {
        const double value = point.at[axis];
        if (isnan(value))
            scan_fail(builder->scanner,
                      "%c of node %" PRId64 " is NaN, not a finite number; export the mesh again",
                      "xyz"[axis], id);
        if (fabs(value) > LIMIT_COORDINATE)
            scan_fail(builder->scanner,
                      "%c of node %" PRId64 " is %g; it must be finite, and within the limit of %g",
                      "xyz"[axis], id, value, LIMIT_COORDINATE);
    }
    *APPEND(builder->scope, builder->points) = point;
    *APPEND(builder->scope, builder->point_ids) = id;
    return builder->points.count - 1;
}

void builder_add_cell(MeshBuilder *builder, int dimension, const Index *nodes, bool quadratic,
                      GlobalId id) {
    CellList *cells = &builder->cells[dimension];
    require_room(builder, cells->ids.count, cell_name(dimension));
    if (cells->ids.count > 0 && quadratic != (cells->mid_edges.count > 0))
        scan_fail(builder->scanner,
                  "the file mixes linear and quadratic %ss; mesh it again with one order",
                  cell_name(dimension));
    for (int k = 0; k <= dimension; k++)
        *APPEND(builder->scope, cells->corners) = nodes[k];
    for (int k = 0; quadratic && k < mid_edge_count(dimension); k++)
        *APPEND(builder->scope, cells->mid_edges) = nodes[dimension + 1 + k];
    *APPEND(builder->scope, cells->ids) = id;
}

// To the last triangle. Earlier ones that have none get zeros.
static void add_uv(MeshBuilder *builder, TriangleUv uv) {
    while (builder->uv.count < builder->cells[TRIANGLES].ids.count)
        *APPEND(builder->scope, builder->uv) = (TriangleUv){0};
    builder->uv.items[builder->uv.count - 1] = uv;
}

void builder_add_polygon(MeshBuilder *builder, const Index *corners, const Vec3 *uv, int count,
                         GlobalId id) {
    if (count > LIMIT_POLYGON_CORNERS)
        scan_fail(builder->scanner,
                  "the polygon has %d corners, past the limit of %d; export it as triangles", count,
                  LIMIT_POLYGON_CORNERS);
    Vec3 points[LIMIT_POLYGON_CORNERS];
    int triangles[LIMIT_POLYGON_CORNERS][3];
    for (int i = 0; i < count; i++)
        points[i] = builder->points.items[corners[i]];
    const int triangle_count = triangulate_polygon(points, count, triangles);
    if (triangle_count == 0)
        scan_fail(builder->scanner,
                  "the polygon crosses or covers itself; list its corners in order round its rim");

    for (int t = 0; t < triangle_count; t++) {
        const int a = triangles[t][0], b = triangles[t][1], c = triangles[t][2];
        builder_add_cell(builder, TRIANGLES, (Index[]){corners[a], corners[b], corners[c]}, false,
                         id);
        if (uv)
            add_uv(builder, (TriangleUv){{uv[a].x, uv[b].x, uv[c].x}, {uv[a].y, uv[b].y, uv[c].y}});
        else if (builder->uv.count > 0)
            add_uv(builder, (TriangleUv){0});
    }
}

int builder_add_group(MeshBuilder *builder, const char *name) {
    require_room(builder, builder->group_names.count, "group");
    *APPEND(builder->scanner->scope, builder->group_names) = name;
    return builder->group_names.count - 1;
}

void builder_join_group(MeshBuilder *builder, int group, int dimension, Index first) {
    builder_join_cells(builder, group, dimension, first,
                       builder_cell_count(builder, dimension) - first);
}

void builder_refuse_cells(const MeshBuilder *builder, const char *what) {
    scan_fail(builder->scanner,
              "%s are not supported; mesh it with tets, triangles or segments of order 1 or 2",
              what);
}

void builder_join_cells(MeshBuilder *builder, int group, int dimension, Index first, Index count) {
    if (count == 0)
        return;
    if (builder->memberships.count > 0) {
        Membership *last = &builder->memberships.items[builder->memberships.count - 1];
        if (last->group == group && last->dimension == dimension &&
            last->first + last->count == first) {
            last->count += count;
            return;
        }
    }
    *APPEND(builder->scanner->scope, builder->memberships) =
        (Membership){group, dimension, first, count};
}

typedef struct {
    const char *name;
    int group;
} NamedGroup;

static int by_name_then_group(const void *a, const void *b) {
    const NamedGroup *first = a, *second = b;
    const int order = strcmp(first->name, second->name);
    return order != 0 ? order : first->group - second->group;
}

// Gives the mesh one group for each name, and says which that is for each group of the builder.
static int *name_groups(const MeshBuilder *builder, Mesh *mesh) {
    const int count = builder->group_names.count;
    NamedGroup *sorted = NEW(builder->scanner->scope, NamedGroup, count);
    for (int g = 0; g < count; g++)
        sorted[g] = (NamedGroup){builder->group_names.items[g], g};
    qsort(sorted, (size_t)count, sizeof *sorted, by_name_then_group);

    int *merged = NEW(builder->scanner->scope, int, count);
    for (int i = 0, first = 0; i < count; i++) {
        if (strcmp(sorted[i].name, sorted[first].name) != 0)
            first = i;
        merged[sorted[i].group] = sorted[first].group;
    }
    mesh->groups = NEW(builder->scope, Group, count);
    for (int g = 0; g < count; g++) {
        if (merged[g] < g) {
            merged[g] = merged[merged[g]];
            continue;
        }
        merged[g] = mesh->group_count++;
        mesh->groups[merged[g]].name =
            scope_format(builder->scope, "%s", builder->group_names.items[g]);
    }
    return merged;
}

static void fill_groups(const MeshBuilder *builder, Mesh *mesh, const int *merged, int dimension) {
    const Membership *memberships = builder->memberships.items;
    size_t *sizes = NEW(builder->scanner->scope, size_t, mesh->group_count);
    for (Index m = 0; m < builder->memberships.count; m++)
        if (memberships[m].dimension == dimension)
            sizes[merged[memberships[m].group]] += (size_t)memberships[m].count;
    for (int g = 0; g < mesh->group_count; g++) {
        if (sizes[g] > LIMIT_CELLS)
            require_room(builder, LIMIT_CELLS, "group member");
        if (sizes[g] > 0)
            mesh->groups[g].cells[dimension] = NEW(builder->scope, Index, sizes[g]);
    }

    for (Index m = 0; m < builder->memberships.count; m++) {
        Group *group = &mesh->groups[merged[memberships[m].group]];
        for (Index i = 0; memberships[m].dimension == dimension && i < memberships[m].count; i++)
            group->cells[dimension][group->count[dimension]++] = memberships[m].first + i;
    }
    for (int g = 0; g < mesh->group_count; g++)
        group_sort_cells(&mesh->groups[g], dimension);
}

Mesh builder_mesh(const MeshBuilder *builder) {
    Mesh mesh = {.source = builder->scanner->path,
                 .vertex_count = builder->points.count,
                 .points = builder->points.items,
                 .input_id = builder->point_ids.items};
    for (int d = 0; d < DIMENSIONS; d++) {
        const CellList *cells = &builder->cells[d];
        mesh.cells[d] = (Cells){cells->ids.count, cells->corners.items, cells->mid_edges.items,
                                cells->ids.items};
    }
    return mesh;
}

Mesh builder_finish(const MeshBuilder *builder) {
    Mesh mesh = builder_mesh(builder);
    const int *merged = name_groups(builder, &mesh);
    for (int d = 0; d < DIMENSIONS; d++)
        fill_groups(builder, &mesh, merged, d);
    if (builder->uv.count == mesh.cells[TRIANGLES].count)
        mesh.uv = builder->uv.items;
    return mesh;
}
