#include "mesh/copies.h"

#include "mesh/edit.h"

#include <string.h>

static void *repeat(Scope *scope, const void *items, Index count, size_t size, int times) {
    const size_t bytes = (size_t)count * size;
    char *repeated = scope_allocate(scope, (size_t)count * (size_t)times, size);
    for (int copy = 0; copy < times && count > 0; copy++)
        memcpy(repeated + (size_t)copy * bytes, items, bytes);
    return repeated;
}

// Each repeat is `step` higher than the one before.
static Index *repeat_indices(Scope *scope, const Index *indices, Index count, Index step,
                             int times) {
    if (count == 0)
        return NULL;
    Index *repeated = NEW(scope, Index, count * times);
    for (int copy = 0; copy < times; copy++)
        for (Index i = 0; i < count; i++)
            repeated[copy * count + i] = indices[i] + copy * step;
    return repeated;
}

static Group repeat_group(Scope *scope, const Mesh *mesh, const Group *group, int times) {
    Group repeated = {.name = scope_format(scope, "%s", group->name)};
    for (int d = 0; d < DIMENSIONS; d++) {
        repeated.count[d] = group->count[d] * times;
        repeated.cells[d] =
            repeat_indices(scope, group->cells[d], group->count[d], mesh->cells[d].count, times);
    }
    return repeated;
}

static Mesh repeat_mesh(Scope *scope, const Mesh *mesh, int times) {
    Mesh repeated = {
        .source = scope_format(scope, "%s", mesh->source),
        .vertex_count = mesh->vertex_count * times,
        .points = repeat(scope, mesh->points, mesh->vertex_count, sizeof(Vec3), times),
        .input_id = repeat(scope, mesh->input_id, mesh->vertex_count, sizeof(GlobalId), times),
        .cell_ids_are_lines = mesh->cell_ids_are_lines,
        .group_count = mesh->group_count,
        .groups = NEW(scope, Group, mesh->group_count),
    };
    for (int d = 0; d < DIMENSIONS; d++) {
        const Cells *cells = &mesh->cells[d];
        repeated.cells[d] = (Cells){
            .count = cells->count * times,
            .corners = repeat_indices(scope, cells->corners, (d + 1) * cells->count,
                                      mesh->vertex_count, times),
            .mid_edges = repeat_indices(scope, cells->mid_edges,
                                        cells->mid_edges ? mid_edge_count(d) * cells->count : 0,
                                        mesh->vertex_count, times),
            .input_id = repeat(scope, cells->input_id, cells->count, sizeof(GlobalId), times),
        };
    }
    if (mesh->uv)
        repeated.uv =
            repeat(scope, mesh->uv, mesh->cells[TRIANGLES].count, sizeof(TriangleUv), times);
    for (int g = 0; g < mesh->group_count; g++)
        repeated.groups[g] = repeat_group(scope, mesh, &mesh->groups[g], times);
    return repeated;
}

static void refuse_too_many(Scope *scope, const Mesh *mesh, int count, Place mention) {
    double largest = mesh->vertex_count;
    for (int d = 0; d < DIMENSIONS; d++)
        largest = fmax(largest, mesh->cells[d].count);
    if (largest * count > LIMIT_CELLS)
        fail_input(scope, mention,
                   "%d copies of %s have %.0f vertices or cells, past the limit of %d; use fewer",
                   count, mesh->source, largest * count, LIMIT_CELLS);
}

static void refuse_too_far(Scope *scope, const Mesh *mesh, Place mention) {
    for (Index v = 0; v < mesh->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            if (!(fabs(mesh->points[v].at[axis]) <= LIMIT_COORDINATE))
                fail_input(scope, mention,
                           "a vertex of %s comes to lie at %c = %g, past the limit of %g; check "
                           "its size and its transform",
                           mesh->source, "xyz"[axis], mesh -> points[v].at[axis], LIMIT_COORDINATE);
}

static bool mirrors(const Transform *transform) {
    return (transform->scale.x < 0) ^ (transform->scale.y < 0) ^ (transform->scale.z < 0);
}

bool copy_is_mirrored(const Transform *shared, const Transform *own) {
    return mirrors(shared) != mirrors(own);
}

// Inlined, it could be rounded differently for a whole mesh and for a rank's share of it.
__attribute__((noinline)) Vec3 copy_point(const Transform *shared, const Transform *own,
                                          Vec3 point) {
    return transform_point(own, transform_point(shared, point));
}

Mesh mesh_copies(Scope *scope, const Mesh *mesh, const Transform *shared, const Transform *own,
                 int count, Place mention) {
    refuse_too_many(scope, mesh, count, mention);
    Mesh placed = repeat_mesh(scope, mesh, count);
    for (int copy = 0; copy < count; copy++) {
        Vec3 *points = &placed.points[copy * mesh->vertex_count];
        for (Index v = 0; v < mesh->vertex_count; v++)
            points[v] = copy_point(shared, &own[copy], points[v]);
        if (!copy_is_mirrored(shared, &own[copy]))
            continue;
        for (int d = TRIANGLES; d <= TETS; d++)
            for (Index cell = 0; cell < mesh->cells[d].count; cell++)
                mesh_turn_cell(&placed, d, copy * mesh->cells[d].count + cell);
    }
    refuse_too_far(scope, &placed, mention);
    return placed;
}
