#include "mesh/survey.h"

#include "mesh/edit.h"
#include "mesh/quadratic.h"
#include "mesh/quality.h"
#include "mesh/winding.h"

static void survey_vertices(Scope *scope, const Mesh *mesh, Survey *survey) {
    const bool *used = mesh_used_vertices(scope, mesh, survey->dimension);
    survey->bounds = empty_bounds();
    for (Index v = 0; v < mesh->vertex_count; v++)
        if (used[v]) {
            survey->vertices++;
            bounds_include(&survey->bounds, mesh->points[v]);
        }
    survey->defects[UNUSED_NODES] = mesh->vertex_count - survey->vertices;

    Index *component = NEW(scope, Index, mesh->vertex_count);
    bool *has_cell = NEW(scope, bool, mesh_components(scope, mesh, component));
    for (Index cell = 0; cell < mesh->cells[survey->dimension].count; cell++) {
        const Index c = component[cell_corners(mesh, survey->dimension, cell)[0]];
        survey->components += !has_cell[c];
        has_cell[c] = true;
    }
}

static void survey_edges(const Mesh *mesh, const Index *corners, Survey *survey) {
    for (int i = 1; i <= survey->dimension; i++)
        for (int j = 0; j < i; j++) {
            const double length = norm(sub(mesh->points[corners[i]], mesh->points[corners[j]]));
            survey->shortest_edge = fmin(survey->shortest_edge, length);
            survey->longest_edge = fmax(survey->longest_edge, length);
        }
}

static void survey_cells(Scope *scope, const Mesh *mesh, Survey *survey) {
    const int dimension = survey->dimension;
    const Index count = mesh->cells[dimension].count;
    const Index *first_twin = mesh_first_twins(scope, mesh, dimension);
    survey->shortest_edge = survey->least_radius_ratio = INFINITY;
    for (Index cell = 0; cell < count; cell++) {
        const Index *corners = cell_corners(mesh, dimension, cell);
        survey->defects[DUPLICATE_CELLS] += first_twin[cell] != cell;
        survey->defects[FLAT_CELLS] += simplex_is_flat(mesh->points, corners, dimension);
        survey_edges(mesh, corners, survey);
        if (dimension < TRIANGLES)
            continue;
        const double ratio = simplex_radius_ratio(mesh->points, corners, dimension);
        survey->least_radius_ratio = fmin(survey->least_radius_ratio, ratio);
        survey->mean_radius_ratio += ratio / count;
    }
}

static double curved_volume(const Mesh *mesh, Index tet) {
    Vec3 nodes[CURVED_TET_NODES];
    mesh_cell_points(mesh, TETS, tet, nodes);
    return curved_size(TETS, nodes);
}

static void survey_solid(Scope *scope, const Mesh *mesh, Survey *survey) {
    for (Index tet = 0; tet < mesh->cells[TETS].count; tet++) {
        const Index *corners = cell_corners(mesh, TETS, tet);
        const double volume = simplex_size(mesh->points, corners, TETS);
        survey->volume += fabs(volume);
        survey->curved_volume += fabs(survey->order == 2 ? curved_volume(mesh, tet) : volume);
        survey->defects[INVERTED_CELLS] +=
            volume < 0 && !simplex_is_flat(mesh->points, corners, TETS);
    }
    const Simplices faces = mesh_simplices(scope, mesh, TETS, TRIANGLES);
    for (Index f = 0; f < faces.count; f++) {
        if (simplex_cell_count(&faces, f) == 1)
            survey->area += simplex_size(mesh->points, &faces.corners[3 * f], TRIANGLES);
        survey->defects[NON_MANIFOLD_FACES] += simplex_cell_count(&faces, f) > 2;
    }
    survey->closed = survey->defects[NON_MANIFOLD_FACES] == 0;
}

static void survey_surface(Scope *scope, const Mesh *mesh, Survey *survey) {
    const Simplices edges = mesh_simplices(scope, mesh, TRIANGLES, SEGMENTS);
    for (Index e = 0; e < edges.count; e++) {
        survey->defects[BOUNDARY_EDGES] += simplex_cell_count(&edges, e) == 1;
        survey->defects[NON_MANIFOLD_EDGES] += simplex_cell_count(&edges, e) > 2;
    }
    const Winding winding = mesh_winding(scope, mesh, &edges);
    for (Index t = 0; t < mesh->cells[TRIANGLES].count; t++) {
        const Sheet *sheet = &winding.sheets[winding.sheet[t]];
        survey->area += simplex_size(mesh->points, cell_corners(mesh, TRIANGLES, t), TRIANGLES);
        survey->defects[INVERTED_CELLS] += winding.dissents[t] != sheet_is_inside_out(sheet);
        survey->defects[NON_ORIENTABLE_TRIANGLES] += !sheet->orientable;
    }
    survey->closed = survey->defects[BOUNDARY_EDGES] == 0;
    survey->volume = survey->closed ? enclosed_volume(scope, &winding) : 0;
}

static void survey_curves(Scope *scope, const Mesh *mesh, Survey *survey) {
    Index *valence = NEW(scope, Index, mesh->vertex_count);
    for (Index s = 0; s < mesh->cells[SEGMENTS].count; s++) {
        const Index *ends = cell_corners(mesh, SEGMENTS, s);
        survey->length += simplex_size(mesh->points, ends, SEGMENTS);
        valence[ends[0]]++;
        valence[ends[1]]++;
    }
    for (Index v = 0; v < mesh->vertex_count; v++)
        survey->defects[FREE_ENDS] += valence[v] == 1;
    survey->closed = survey->defects[FREE_ENDS] == 0;
}

Survey mesh_survey(Scope *scope, const Mesh *mesh) {
    const int dimension = mesh_dimension(mesh);
    Survey survey = {.dimension = dimension, .order = mesh->cells[dimension].mid_edges ? 2 : 1};
    Scope *scratch = scope_open(scope);
    survey_vertices(scratch, mesh, &survey);
    survey_cells(scratch, mesh, &survey);
    if (dimension == TETS)
        survey_solid(scratch, mesh, &survey);
    else if (dimension == TRIANGLES)
        survey_surface(scratch, mesh, &survey);
    else if (dimension == SEGMENTS)
        survey_curves(scratch, mesh, &survey);
    scope_close(scratch);
    return survey;
}
