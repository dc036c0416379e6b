#include "mesh/source.h"

#include "base/wording.h"
#include "mesh/copies.h"
#include "mesh/edit.h"
#include "mesh/formats/formats.h"
#include "mesh/hull.h"
#include "mesh/quadratic.h"
#include "mesh/repair.h"
#include "mesh/strands.h"

typedef struct {
    Scope *scope;
    const MeshSource *source;
    int dimension;
    const char *name;
} Body;

Lattice source_lattice(const MeshSource *source) {
    const bool box = source->kind == MESH_BOX;
    const int *cells = source->cells;
    return (Lattice){
        box ? TETS : TRIANGLES, source->min, source->max, {cells[0], cells[1], box ? cells[2] : 0}};
}

Mesh source_generate(Scope *scope, const MeshSource *source) {
    if (source->kind == MESH_CURVE)
        return map_curve(scope, source->cells[0], &source->mapping, source->place);
    const Lattice lattice = source_lattice(source);
    Mesh mesh = lattice_mesh(scope, &lattice, source->place);
    if (source->kind == MESH_SURFACE)
        map_grid(scope, &mesh, source->cells, &source->mapping, source->place);
    return mesh;
}

static Mesh load(Scope *scope, const MeshSource *source) {
    return source->kind == MESH_FILE ? mesh_read(scope, source->path, source->place)
                                     : source_generate(scope, source);
}

static const char *cure_for_no_cells(const Body *body) {
    const bool is_file = body->source->kind == MESH_FILE;
    if (body->source->kind == MESH_CURVE)
        return "a curve makes a body of type: rod";
    if (body->dimension == SEGMENTS)
        return is_file
                   ? "save its lines (`l` in an OBJ; in Gmsh, with a Physical Curve), or change "
                     "the body's type"
                   : "use a curve, or change the body's type";
    if (body->dimension == TETS)
        return is_file ? "mesh the volume (gmsh -3, with a Physical Volume), or use type: shell"
                       : "use a box, or type: shell";
    return is_file ? "save the surface's triangles (in Gmsh, with a Physical Surface), or change "
                     "the body's type"
                   : "use a grid, or type: solid";
}

static void require_cells(const Body *body, const Mesh *mesh) {
    if (mesh->cells[body->dimension].count > 0)
        return;
    fail_input(body->scope, body->source->place, "%s needs %ss, but %s has only %ss; %s",
               body->name, cell_name(body->dimension), mesh->source,
               cell_name(mesh_dimension(mesh)), cure_for_no_cells(body));
}

static void select_group(const Body *body, Mesh *mesh) {
    const MeshSource *source = body->source;
    const int dimension = body->dimension;
    const Group *group = mesh_require_group(body->scope, mesh, source->group, source->place);
    if (group->count[dimension] == 0)
        fail_input(body->scope, source->place,
                   "%s needs %ss, but group '%s' of %s has none; `pliant info` lists what each "
                   "group holds",
                   body->name, cell_name(dimension), group->name, mesh->source);
    mesh_keep_cells(body->scope, mesh, dimension, group->cells[dimension], group->count[dimension]);
}

static void select_cells(const Body *body, Mesh *mesh) {
    require_cells(body, mesh);
    if (body->source->group)
        select_group(body, mesh);
    else if (mesh_dimension(mesh) > body->dimension)
        note(body->scope, "%s: uses the %s stored in %s, and none of its %ss", body->name,
             count_of(body->scope, mesh->cells[body->dimension].count, cell_name(body->dimension)),
             mesh->source, cell_name(mesh_dimension(mesh)));
    for (int d = body->dimension + 1; d < DIMENSIONS; d++)
        mesh_keep_cells(body->scope, mesh, d, NULL, 0);
}

static void keep_nodes_of_order(const Body *body, Mesh *mesh) {
    if (body->dimension == TETS && body->source->order != 1) {
        mesh_keep_used_nodes(body->scope, mesh);
        return;
    }
    if (mesh->cells[body->dimension].mid_edges)
        note(body->scope,
             "%s: uses the corners of the quadratic %ss, and drops their mid-edge nodes",
             body->name, cell_name(body->dimension));
    mesh_keep_used_corners(body->scope, mesh);
}

// A duplicate that was dropped may have had nodes of its own.
static void check_curves(const Body *body, Mesh *mesh) {
    mesh_keep_used_nodes(body->scope, mesh);
    mesh_refuse_loose_middles(body->scope, mesh, body->source->place);
    mesh_refuse_folded_tets(body->scope, mesh, body->source->place);
}

// Counts what no cell of the highest dimension uses; what a selection leaves out is no defect.
static Index count_unused_vertices(Scope *scope, const Mesh *mesh) {
    const bool *used = mesh_used_vertices(scope, mesh, mesh_dimension(mesh));
    Index count = 0;
    for (Index v = 0; v < mesh->vertex_count; v++)
        count += !used[v];
    return count;
}

static const char *cure_for_flat_cells(MeshKind kind) {
    switch (kind) {
    case MESH_FILE:
        return "remove it or mesh the part again";
    case MESH_SURFACE:
        return "see that `points` moves with u and with v there, and not the same way";
    case MESH_CURVE:
        return "see that `points` moves with s there";
    default:
        return "give the cells a size that the coordinates can resolve";
    }
}

static Mesh load_repaired(const Body *body) {
    Scope *scope = body->scope;
    const MeshSource *source = body->source;
    Mesh mesh = load(scope, source);
    if (source->is_hull) {
        mesh_reduce_to_hull(scope, &mesh, source->group, body->name, source->place);
        return mesh;
    }
    const Index unused = count_unused_vertices(scope, &mesh);
    select_cells(body, &mesh);
    keep_nodes_of_order(body, &mesh);
    mesh_refuse_flat_cells(scope, &mesh, source->place, cure_for_flat_cells(source->kind));
    if (unused > 0 && !source->group)
        note(scope, "%s: dropped %s", body->name, count_of(scope, unused, "unused node"));
    mesh_repair(scope, &mesh, body->name);
    if (mesh_is_quadratic(&mesh))
        check_curves(body, &mesh);
    if (body->dimension == SEGMENTS)
        mesh_order_strands(scope, &mesh, body->name, source->place);
    return mesh;
}

static Mesh place_copies(Scope *scope, const Mesh *original, const MeshSource *source) {
    const Transform in_place = identity_transform();
    return mesh_copies(scope, original, &source->transform,
                       source->copy_count > 0 ? source->copies : &in_place,
                       source_copy_count(source), source->place);
}

// A single cell reaches as far as all of them.
void mesh_check_generator(Scope *scope, const MeshSource *source, int dimension,
                          const char *body_name) {
    MeshSource single = *source;
    single.cells[0] = single.cells[1] = single.cells[2] = 1;
    const Body body = {scope_open(scope), &single, dimension, body_name};
    const Mesh outline = load(body.scope, &single);
    require_cells(&body, &outline);
    place_copies(body.scope, &outline, source);
    scope_close(body.scope);
}

Mesh mesh_place(Scope *scope, const Mesh *original, const MeshSource *source) {
    const Mesh mesh = place_copies(scope, original, source);
    mesh_refuse_flat_cells(scope, &mesh, source->place,
                           "the transform flattens it: check its scale and translation");
    return mesh;
}

Mesh mesh_for_body(Scope *scope, const MeshSource *source, int dimension, const char *body_name) {
    const Body body = {scope_open(scope), source, dimension, body_name};
    const Mesh original = load_repaired(&body);
    const Mesh mesh = mesh_place(scope, &original, source);
    scope_close(body.scope);
    return mesh;
}
