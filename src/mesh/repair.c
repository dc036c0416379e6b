#include "mesh/repair.h"

#include "base/wording.h"
#include "mesh/edit.h"
#include "mesh/quality.h"
#include "mesh/winding.h"

#include <inttypes.h>

void mesh_refuse_flat_cells(Scope *scope, const Mesh *mesh, Place mention, const char *cure) {
    const int dimension = mesh_dimension(mesh);
    Index flat_count = 0, first = 0;
    for (Index cell = mesh->cells[dimension].count - 1; cell >= 0; cell--)
        if (simplex_is_flat(mesh->points, cell_corners(mesh, dimension, cell), dimension)) {
            flat_count++;
            first = cell;
        }
    if (flat_count == 0)
        return;
    fail_input(scope, mention, "%s, %s%s; %s", describe_cell(scope, mesh, first),
               dimension == SEGMENTS ? "has no length" : "is flat",
               flat_count > 1 ? scope_format(scope, " (the first of %d)", flat_count) : "", cure);
}

static void merge_duplicates(Scope *scope, Mesh *mesh, int dimension, const char *body_name) {
    const Index merged =
        mesh_remove_cells(scope, mesh, dimension, mesh_first_twins(scope, mesh, dimension));
    if (merged > 0)
        note(scope, "%s: dropped %s with the corners of an earlier one", body_name,
             count_of(scope, merged, scope_format(scope, "duplicate %s", cell_name(dimension))));
}

static void orient_tets(Scope *scope, Mesh *mesh, const char *body_name) {
    const Index turned = mesh_orient_tets(mesh);
    if (turned > 0)
        note(scope, "%s: turned %s round", body_name, count_of(scope, turned, "inverted tet"));
}

// Every two triangles at an edge make a hinge, so their number counts squared.
static void refuse_crowded_edges(Scope *scope, const Mesh *mesh, const Simplices *edges) {
    enum { LIMIT_TRIANGLES_AT_EDGE = 32 };
    for (Index e = 0; e < edges->count; e++)
        if (simplex_cell_count(edges, e) > LIMIT_TRIANGLES_AT_EDGE)
            fail_input(scope, (Place){mesh->source},
                       "%d triangles meet at the edge from vertex %" PRId64 " to %" PRId64
                       ", past the limit of %d",
                       simplex_cell_count(edges, e), mesh->input_id[edges->corners[2 * e]],
                       mesh->input_id[edges->corners[2 * e + 1]], LIMIT_TRIANGLES_AT_EDGE);
}

static void orient_triangles(Scope *scope, Mesh *mesh, const char *body_name) {
    const Simplices edges = mesh_simplices(scope, mesh, TRIANGLES, SEGMENTS);
    refuse_crowded_edges(scope, mesh, &edges);
    const Winding winding = mesh_winding(scope, mesh, &edges);
    Index turned_outward = 0, turned_alike = 0, one_sided = 0;
    for (Index t = 0; t < mesh->cells[TRIANGLES].count; t++) {
        const Sheet *sheet = &winding.sheets[winding.sheet[t]];
        one_sided += !sheet->orientable;
        if (winding.dissents[t] != sheet_is_inside_out(sheet)) {
            mesh_turn_cell(mesh, TRIANGLES, t);
            turned_outward += sheet->closed;
            turned_alike += !sheet->closed;
        }
    }
    if (turned_outward > 0)
        note(scope, "%s: turned %s round to orient a closed surface outward", body_name,
             count_of(scope, turned_outward, "triangle"));
    if (turned_alike > 0)
        note(scope, "%s: turned %s round to orient the surface consistently", body_name,
             count_of(scope, turned_alike, "triangle"));
    if (one_sided > 0)
        note(scope, "%s: %d triangles form a non-orientable surface, and keep their winding",
             body_name, one_sided);
}

void mesh_repair(Scope *scope, Mesh *mesh, const char *body_name) {
    Scope *scratch = scope_open(scope);
    for (int d = mesh_dimension(mesh); d >= POINTS; d--)
        merge_duplicates(scratch, mesh, d, body_name);
    if (mesh_dimension(mesh) == TETS)
        orient_tets(scratch, mesh, body_name);
    else if (mesh_dimension(mesh) == TRIANGLES)
        orient_triangles(scratch, mesh, body_name);
    scope_close(scratch);
}
