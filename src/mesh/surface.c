#include "mesh/surface.h"

#include "geometry/spots.h"
#include "mesh/boundary.h"
#include "mesh/edit.h"

static void keep_group(Scope *scope, Mesh *mesh, const char *name, Place mention) {
    const Group *group = mesh_require_group(scope, mesh, name, mention);
    const int dimension = group->count[TETS] > 0 ? TETS : TRIANGLES;
    if (group->count[dimension] == 0)
        fail_input(scope, mention,
                   "group '%s' of %s has no triangles or tets; `pliant info` lists what each group "
                   "holds",
                   group->name, mesh->source);
    for (int d = dimension; d <= TETS; d++)
        mesh_keep_cells(scope, mesh, d, group->cells[d], group->count[d]);
}

static bool repeats_a_corner(const Index *corners, int dimension) {
    for (int k = 1; k <= dimension; k++)
        for (int j = 0; j < k; j++)
            if (corners[j] == corners[k])
                return true;
    return false;
}

// For mesh_remove_cells().
static Index *fate_of_repeats(Scope *scope, const Mesh *mesh, int dimension) {
    Index *fate = mesh_first_twins(scope, mesh, dimension);
    for (Index cell = 0; cell < mesh->cells[dimension].count; cell++)
        if (repeats_a_corner(cell_corners(mesh, dimension, cell), dimension))
            fate[cell] = DROPPED;
    return fate;
}

// Bucket t of `faces` holds the triangles of tet t, which come before the `shift`ed ones.
static void regroup(Scope *scope, Group *group, Buckets faces, Index shift) {
    LIST(Index) members = {0};
    for (Index k = 0; k < group->count[TETS]; k++) {
        const Index tet = group->cells[TETS][k];
        for (Index f = faces.first[tet]; f < faces.first[tet + 1]; f++)
            *APPEND(scope, members) = faces.values[f];
    }
    for (Index k = 0; k < group->count[TRIANGLES]; k++)
        *APPEND(scope, members) = group->cells[TRIANGLES][k] + shift;
    group->cells[TRIANGLES] = members.items;
    group->count[TRIANGLES] = members.count;
    group->count[TETS] = 0;
}

// Puts the faces of the skin before the triangles, and gives their number.
static Index prepend_skin(Scope *scope, Mesh *mesh) {
    Scope *scratch = scope_open(scope);
    mesh_remove_cells(scratch, mesh, TETS, fate_of_repeats(scratch, mesh, TETS));
    mesh_orient_tets(mesh);
    const Simplices faces = mesh_simplices(scratch, mesh, TETS, TRIANGLES);
    const Boundary skin = mesh_boundary(scratch, mesh, &faces);
    const Cells stored = mesh->cells[TRIANGLES];
    const Index count = skin.count;
    Index *corners = NEW(scope, Index, 3 * (count + stored.count));
    for (Index k = 0; k < 3 * (count + stored.count); k++)
        corners[k] = k < 3 * count ? skin.vertices[k] : stored.corners[k - 3 * count];
    const Buckets of_tet = indices_by_key(scratch, skin.tets, count, mesh->cells[TETS].count);
    for (int g = 0; g < mesh->group_count; g++)
        regroup(scope, &mesh->groups[g], of_tet, count);
    mesh->cells[TRIANGLES] = (Cells){count + stored.count, corners,
                                     .input_id = NEW(scope, GlobalId, count + stored.count)};
    scope_close(scratch);
    return count;
}

// A stored triangle on the skin passes its groups on to it.
static void replace_tets(Scope *scope, Mesh *mesh, bool skin_only) {
    const Index skin_count = prepend_skin(scope, mesh);
    Scope *scratch = scope_open(scope);
    const bool *of_tets = mesh_used_vertices(scratch, mesh, TETS);
    Index *fate = mesh_first_twins(scratch, mesh, TRIANGLES);
    for (Index t = skin_count; t < mesh->cells[TRIANGLES].count; t++) {
        const Index *corners = cell_corners(mesh, TRIANGLES, t);
        const bool within = of_tets[corners[0]] && of_tets[corners[1]] && of_tets[corners[2]];
        if (fate[t] >= skin_count && (within || skin_only))
            fate[t] = DROPPED;
    }
    mesh_remove_cells(scratch, mesh, TRIANGLES, fate);
    mesh->cells[TETS].count = 0;
    scope_close(scratch);
}

static void drop_repeats(Scope *scope, Mesh *mesh) {
    Scope *scratch = scope_open(scope);
    mesh_remove_cells(scratch, mesh, TRIANGLES, fate_of_repeats(scratch, mesh, TRIANGLES));
    if (mesh->cells[TRIANGLES].count == 0)
        fail_input(scope, (Place){mesh->source},
                   "no triangle has three different corners; export the mesh again");
    mesh_keep_used_corners(scratch, mesh);
    scope_close(scratch);
}

void mesh_reduce_to_surface(Scope *scope, Mesh *mesh, const char *group, Place mention) {
    if (mesh_dimension(mesh) < TRIANGLES)
        fail_input(scope, mention, "%s has only %ss; save its triangles or tets", mesh->source,
                   cell_name(mesh_dimension(mesh)));
    mesh->uv = NULL;
    for (int d = 0; d < DIMENSIONS; d++)
        mesh->cells[d].mid_edges = NULL;
    for (Index v = 0; v < mesh->vertex_count; v++)
        mesh->input_id[v] = v;
    if (group)
        keep_group(scope, mesh, group, mention);
    if (mesh->cells[TETS].count > 0)
        replace_tets(scope, mesh, group != NULL);
    drop_repeats(scope, mesh);
}

static const double CRACK = 1e-6; // of the diagonal

static void join_rims(Scope *scope, Mesh *mesh, double share, double shift) {
    Scope *scratch = scope_open(scope);
    const Simplices edges = mesh_simplices(scratch, mesh, TRIANGLES, SEGMENTS);
    bool *on_rim = NEW(scratch, bool, mesh->vertex_count);
    for (Index k = 0; k < 2 * edges.count; k++)
        on_rim[edges.corners[k]] |= simplex_cell_count(&edges, k / 2) == 1;
    const Index *joined =
        first_in_same_spot(scratch, mesh->points, mesh->vertex_count, on_rim, share, shift);
    Index *corners = mesh->cells[TRIANGLES].corners;
    for (Index k = 0; k < 3 * mesh->cells[TRIANGLES].count; k++)
        corners[k] = joined[corners[k]];
    scope_close(scratch);
    drop_repeats(scope, mesh);
}

void surface_close_seams(Scope *scope, Mesh *mesh) {
    join_rims(scope, mesh, SAME_PLACE, 0);
}

// Two points a quarter of a spot apart share one in at least one of four shifted grids.
void surface_close_cracks(Scope *scope, Mesh *mesh) {
    for (int k = 0; k < 4; k++)
        join_rims(scope, mesh, 4 * CRACK, k / 4.0);
}
