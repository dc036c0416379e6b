#include "meshing/result.h"

#include <string.h>

static GlobalId *numbers_from_one(Scope *scope, Index count) {
    GlobalId *numbers = NEW(scope, GlobalId, count);
    for (Index k = 0; k < count; k++)
        numbers[k] = k + 1;
    return numbers;
}

void number_from_one(Scope *scope, Mesh *mesh) {
    mesh->input_id = numbers_from_one(scope, mesh->vertex_count);
    for (int d = 0; d < DIMENSIONS; d++)
        mesh->cells[d].input_id = numbers_from_one(scope, mesh->cells[d].count);
}

// Gives the patch of each triangle.
static const Index *add_skin(Scope *scope, const Tets *tets, Mesh *mesh) {
    LIST(Index) corners = {0}, patches = {0};
    for (const Tet *tet = tets->cells.items; tet < tets->cells.items + tets->cells.count; tet++)
        for (int face = 0; face < 4; face++) {
            if (tet->across[face] >= 0)
                continue;
            *APPEND(scope, patches) = ~tet->across[face];
            for (int k = 0; k < 3; k++)
                *APPEND(scope, corners) = tet->corners[FACE_CORNERS[face][k]];
        }
    mesh->cells[TRIANGLES] = (Cells){patches.count, corners.items};
    return patches.items;
}

static void add_groups(Scope *scope, Result *result, Buckets groups, const Index *class_of_patch) {
    Mesh *mesh = &result->mesh;
    Pairs members = {0};
    for (Index t = 0; t < mesh->cells[TRIANGLES].count; t++) {
        const Index *range = groups.first + class_of_patch[result->patch_of[t]];
        for (Index k = range[0]; k < range[1]; k++)
            *APPEND(scope, members) = (Pair){groups.values[k], t};
    }
    const Buckets of_group =
        sort_into_buckets(scope, members.items, members.count, mesh->group_count);
    for (int g = 0; g < mesh->group_count; g++) {
        mesh->groups[g].count[TRIANGLES] = of_group.first[g + 1] - of_group.first[g];
        mesh->groups[g].cells[TRIANGLES] = of_group.values + of_group.first[g];
    }
}

Result result_of_tets(Scope *scope, const Tets *tets, const Mesh *input, const CellClasses *classes,
                      const Index *class_of_patch) {
    Result result = {mesh_with_names(scope, input)};
    Mesh *mesh = &result.mesh;
    mesh->vertex_count = tets->vertices.count;
    mesh->points = NEW(scope, Vec3, mesh->vertex_count);
    for (Index v = 0; v < mesh->vertex_count; v++)
        mesh->points[v] = tets_point(tets, v);
    mesh->cells[TETS] = (Cells){tets->cells.count, NEW(scope, Index, 4 * tets->cells.count)};
    for (Index t = 0; t < tets->cells.count; t++)
        memcpy(cell_corners(mesh, TETS, t), tets->cells.items[t].corners, sizeof(Index[4]));
    result.patch_of = add_skin(scope, tets, mesh);
    add_groups(scope, &result, classes->groups, class_of_patch);
    number_from_one(scope, mesh);
    return result;
}
