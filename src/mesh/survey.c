#include "mesh/survey.h"

#include "geometry/halving.h"
#include "geometry/spots.h"
#include "mesh/boundary.h"
#include "mesh/crossings.h"
#include "mesh/edit.h"
#include "mesh/enclosure.h"
#include "mesh/quadratic.h"
#include "mesh/quality.h"
#include "mesh/surface.h"
#include "mesh/winding.h"

// A cell is a sliver if one of its angles is within 5° of 0° or 180°.
static const double SLIVER_COSINE = 0.9961946980917455;

static void mark(uint16_t *marks, Index item, Defect defect, bool applies) {
    marks[item] |= (uint16_t)(applies << defect);
}

static void count_cell(Survey *survey, Index cell, Defect defect, bool applies) {
    survey->defects[defect] += applies;
    mark(survey->cell_marks, cell, defect, applies);
}

static void count_vertex(Survey *survey, Index vertex, Defect defect, bool applies) {
    survey->defects[defect] += applies;
    mark(survey->vertex_marks, vertex, defect, applies);
}

static void survey_vertices(Scope *scope, const Mesh *mesh, Survey *survey) {
    const bool *used = mesh_used_vertices(scope, mesh, survey->dimension);
    const Index *first =
        first_in_same_spot(scope, mesh->points, mesh->vertex_count, used, SAME_PLACE, 0);
    survey->bounds = empty_bounds();
    for (Index v = 0; v < mesh->vertex_count; v++) {
        count_vertex(survey, v, UNUSED_NODES, !used[v]);
        count_vertex(survey, v, DUPLICATE_VERTICES, first[v] != v);
        mark(survey->vertex_marks, first[v], DUPLICATE_VERTICES, first[v] != v);
        if (used[v])
            bounds_include(&survey->bounds, mesh->points[v]);
    }
    survey->vertices = mesh->vertex_count - survey->defects[UNUSED_NODES];

    Index *component = NEW(scope, Index, mesh->vertex_count);
    bool *has_cell = NEW(scope, bool, mesh_components(scope, mesh, component));
    for (Index cell = 0; cell < mesh->cells[survey->dimension].count; cell++) {
        const Index c = component[cell_corners(mesh, survey->dimension, cell)[0]];
        survey->components += !has_cell[c];
        has_cell[c] = true;
    }
}

static void survey_cells(Scope *scope, const Mesh *mesh, Survey *survey) {
    const int dimension = survey->dimension;
    const Index *first_twin = mesh_first_twins(scope, mesh, dimension);
    double shortest = INFINITY, longest = 0;
    for (Index cell = 0; cell < mesh->cells[dimension].count; cell++) {
        const Index *corners = cell_corners(mesh, dimension, cell);
        count_cell(survey, cell, DUPLICATE_CELLS, first_twin[cell] != cell);
        for (int i = 1; i <= dimension; i++)
            for (int j = 0; j < i; j++) {
                const Vec3 edge = sub(mesh->points[corners[i]], mesh->points[corners[j]]);
                const double square = dot(edge, edge);
                shortest = square < shortest ? square : shortest;
                longest = square > longest ? square : longest;
            }
    }
    survey->shortest_edge = sqrt(shortest);
    survey->longest_edge = sqrt(longest);
}

static AngleCosines cosines_of(const Survey *survey, const Mesh *mesh, Index cell) {
    if (survey->radius_ratios[cell] == 0)
        return (AngleCosines){1, -1};
    return simplex_angle_cosines(mesh->points, cell_corners(mesh, survey->dimension, cell),
                                 survey->dimension);
}

static void set_degrees(AngleCosines cosines, double *least, double *greatest) {
    *least = acos(fmin(cosines.least, 1)) * 180 / M_PI;
    *greatest = acos(fmax(cosines.greatest, -1)) * 180 / M_PI;
}

void survey_angles(const Survey *survey, const Mesh *mesh, Index cell, double *least,
                   double *greatest) {
    set_degrees(cosines_of(survey, mesh, cell), least, greatest);
}

// Only the bins up to the one that holds it are searched.
static double first_percentile(Scope *scope, const Survey *survey, Index count) {
    const Index rank = (count - 1) / 100;
    int bins = 0;
    Index within = 0;
    while (within <= rank)
        within += survey->histogram[bins++];
    Item *items = NEW_RAW(scope, Item, within);
    for (Index cell = 0, k = 0; k < within; cell++)
        if (bins == QUALITY_BINS || survey->radius_ratios[cell] * QUALITY_BINS < bins)
            items[k++] = (Item){{(float)survey->radius_ratios[cell]}, cell};
    cut_items(items, 0, rank, within);
    return survey->radius_ratios[items[rank].number];
}

static void survey_shapes(Scope *scope, const Mesh *mesh, Survey *survey) {
    const int dimension = survey->dimension;
    const Index count = mesh->cells[dimension].count;
    AngleCosines all = {-1, 1};
    double least = INFINITY, sum = 0;
    for (Index cell = 0; cell < count; cell++) {
        double ratio =
            simplex_radius_ratio(mesh->points, cell_corners(mesh, dimension, cell), dimension);
        survey->radius_ratios[cell] = ratio = isfinite(ratio) ? ratio : 0;
        least = ratio < least ? ratio : least;
        sum += ratio;
        survey->histogram[ratio < 1 ? (int)(ratio * QUALITY_BINS) : QUALITY_BINS - 1]++;
        const AngleCosines own = cosines_of(survey, mesh, cell);
        all.least = own.least > all.least ? own.least : all.least;
        all.greatest = own.greatest < all.greatest ? own.greatest : all.greatest;
        count_cell(survey, cell, FLAT_CELLS, ratio == 0);
        count_cell(survey, cell, SLIVERS,
                   ratio > 0 && (own.least > SLIVER_COSINE || own.greatest < -SLIVER_COSINE));
    }
    survey->least_radius_ratio = least;
    survey->mean_radius_ratio = sum / count;
    survey->first_percentile = first_percentile(scope, survey, count);
    set_degrees(all, &survey->least_angle, &survey->greatest_angle);
}

// The triangles of a surface, or those round a solid.
typedef struct {
    Mesh mesh;
    Index *tet; // NULL, or that of each triangle
    Simplices edges;
} Exterior;

static void mark_triangle(Survey *survey, const Exterior *exterior, Index t, Defect defect,
                          bool applies) {
    mark(survey->cell_marks, exterior->tet ? exterior->tet[t] : t, defect, applies);
}

static void count_edges(const Exterior *exterior, Defect defect, Index least, Index most,
                        Survey *survey) {
    const Simplices *edges = &exterior->edges;
    for (Index e = 0; e < edges->count; e++) {
        if (simplex_cell_count(edges, e) < least || simplex_cell_count(edges, e) > most)
            continue;
        survey->defects[defect]++;
        for (Index use = edges->first_cell[e]; use < edges->first_cell[e + 1]; use++)
            mark_triangle(survey, exterior, edges->cells[use], defect, true);
    }
}

static Index corner_at(const Exterior *exterior, Index t, Index vertex) {
    const Index *corners = cell_corners(&exterior->mesh, TRIANGLES, t);
    return 3 * t + (corners[0] == vertex ? 0 : corners[1] == vertex ? 1 : 2);
}

// The corners at a vertex are of one fan if edges join their triangles.
static void count_pinched_vertices(Scope *scope, const Exterior *exterior, Survey *survey) {
    const Simplices *edges = &exterior->edges;
    const Cells *triangles = &exterior->mesh.cells[TRIANGLES];
    Index *links = NEW_RAW(scope, Index, 12 * (size_t)triangles->count), count = 0;
    for (Index k = 0; k < 2 * edges->count; k++)
        for (Index use = edges->first_cell[k / 2] + 1; use < edges->first_cell[k / 2 + 1]; use++) {
            links[count++] = corner_at(exterior, edges->cells[use - 1], edges->corners[k]);
            links[count++] = corner_at(exterior, edges->cells[use], edges->corners[k]);
        }
    const Mesh graph = {.vertex_count = 3 * triangles->count,
                        .cells[SEGMENTS] = {count / 2, links}};
    Index *fan = NEW(scope, Index, graph.vertex_count);
    mesh_components(scope, &graph, fan);
    Index *first_fan = NEW(scope, Index, exterior->mesh.vertex_count); // from 1; −1 after a second
    for (Index k = 0; k < graph.vertex_count; k++) {
        const Index v = triangles->corners[k], own = fan[corner_at(exterior, k / 3, v)] + 1;
        const bool is_second = first_fan[v] > 0 && first_fan[v] != own;
        count_vertex(survey, v, NON_MANIFOLD_VERTICES, is_second);
        first_fan[v] = is_second ? -1 : first_fan[v] ? first_fan[v] : own;
    }
}

static void survey_exterior(Scope *scope, const Exterior *exterior, Survey *survey) {
    const Triangles surface = mesh_triangles(&exterior->mesh);
    bool *crosses = NEW(scope, bool, surface.count);
    survey->defects[SELF_CROSSINGS] = surface_crossings(scope, &surface, crosses);
    for (Index t = 0; t < surface.count; t++) {
        mark_triangle(survey, exterior, t, SELF_CROSSINGS, crosses[t]);
        survey->area += simplex_size(surface.points, surface.corners + 3 * t, TRIANGLES);
    }
    count_edges(exterior, NON_MANIFOLD_EDGES, 3, INT32_MAX, survey);
    count_pinched_vertices(scope, exterior, survey);
}

static double curved_volume(const Mesh *mesh, Index tet) {
    Vec3 nodes[CURVED_TET_NODES];
    mesh_cell_points(mesh, TETS, tet, nodes);
    return curved_size(TETS, nodes);
}

// Of the corners alone. It faces outward, even on a tet that is inverted.
static Exterior exterior_of(Scope *scope, Mesh solid, const Simplices *faces,
                            const Survey *survey) {
    solid.cells[TETS].mid_edges = NULL;
    const Boundary boundary = mesh_boundary(scope, &solid, faces);
    for (Index t = 0; t < boundary.count; t++)
        if (survey->cell_marks[boundary.tets[t]] >> INVERTED_CELLS & 1)
            triangles_turn(boundary.vertices + 3 * t, 1);
    const Mesh surface = {.vertex_count = solid.vertex_count,
                          .points = solid.points,
                          .cells[TRIANGLES] = boundary_triangles(scope, &boundary)};
    return (Exterior){surface, boundary.tets, mesh_simplices(scope, &surface, TRIANGLES, SEGMENTS)};
}

static void survey_solid(Scope *scope, const Mesh *mesh, Survey *survey) {
    for (Index tet = 0; tet < mesh->cells[TETS].count; tet++) {
        const double volume = simplex_size(mesh->points, cell_corners(mesh, TETS, tet), TETS);
        survey->volume += fabs(volume);
        survey->curved_volume += fabs(survey->order == 2 ? curved_volume(mesh, tet) : volume);
        count_cell(survey, tet, INVERTED_CELLS, volume < 0 && survey->radius_ratios[tet] > 0);
    }
    const Simplices faces = mesh_simplices(scope, mesh, TETS, TRIANGLES);
    for (Index f = 0; f < faces.count; f++) {
        if (simplex_cell_count(&faces, f) <= 2)
            continue;
        survey->defects[NON_MANIFOLD_FACES]++;
        for (Index use = faces.first_cell[f]; use < faces.first_cell[f + 1]; use++)
            mark(survey->cell_marks, faces.cells[use], NON_MANIFOLD_FACES, true);
    }
    survey->closed = survey->defects[NON_MANIFOLD_FACES] == 0;
    const Exterior exterior = exterior_of(scope, *mesh, &faces, survey);
    survey_exterior(scope, &exterior, survey);
}

static void count_holes(Scope *scope, const Exterior *exterior, Survey *survey) {
    const Simplices *edges = &exterior->edges;
    Index *ends = NEW(scope, Index, 2 * survey->defects[BOUNDARY_EDGES]), count = 0;
    for (Index k = 0; k < 2 * edges->count; k++)
        if (simplex_cell_count(edges, k / 2) == 1) {
            ends[count++] = edges->corners[k];
            mark(survey->vertex_marks, edges->corners[k], HOLES, true);
        }
    const Mesh rims = {.vertex_count = exterior->mesh.vertex_count,
                       .cells[SEGMENTS] = {count / 2, ends}};
    survey->defects[HOLES] = mesh_components(scope, &rims, NEW(scope, Index, rims.vertex_count));
    for (Index v = 0; v < rims.vertex_count; v++)
        survey->defects[HOLES] -= !(survey->vertex_marks[v] >> HOLES & 1);
}

// NaN unless every sheet is closed. Cavities count however they are wound.
static double enclosed_volume(Scope *scope, const Mesh *mesh, const Winding *winding) {
    for (Index p = 0; p < winding->sheet_count; p++)
        if (!winding->sheets[p].closed)
            return NAN;
    if (winding->sheet_count == 1)
        return fabs(winding->sheets[0].volume);
    Triangles surface = mesh_triangles(mesh);
    surface.corners = COPY(scope, surface.corners, 3 * surface.count);
    surface_orient(scope, &surface);
    return triangles_volume(&surface);
}

static void survey_surface(Scope *scope, const Mesh *mesh, Survey *survey) {
    const Exterior exterior = {*mesh, NULL, mesh_simplices(scope, mesh, TRIANGLES, SEGMENTS)};
    survey_exterior(scope, &exterior, survey);
    count_edges(&exterior, BOUNDARY_EDGES, 1, 1, survey);
    count_holes(scope, &exterior, survey);
    const Winding winding = mesh_winding(scope, mesh, &exterior.edges);
    for (Index t = 0; t < mesh->cells[TRIANGLES].count; t++) {
        const Sheet *sheet = &winding.sheets[winding.sheet[t]];
        count_cell(survey, t, INVERTED_CELLS, winding.dissents[t] != sheet_is_inside_out(sheet));
        count_cell(survey, t, NON_ORIENTABLE_TRIANGLES, !sheet->orientable);
    }
    survey->closed = survey->defects[BOUNDARY_EDGES] == 0;
    survey->volume = survey->closed ? enclosed_volume(scope, mesh, &winding) : 0;
}

static void survey_curves(Scope *scope, const Mesh *mesh, Survey *survey) {
    Index *valence = NEW(scope, Index, mesh->vertex_count);
    for (Index s = 0; s < mesh->cells[SEGMENTS].count; s++) {
        const Index *ends = cell_corners(mesh, SEGMENTS, s);
        survey->length += simplex_size(mesh->points, ends, SEGMENTS);
        count_cell(survey, s, FLAT_CELLS, simplex_is_flat(mesh->points, ends, SEGMENTS));
        valence[ends[0]]++;
        valence[ends[1]]++;
    }
    for (Index v = 0; v < mesh->vertex_count; v++)
        count_vertex(survey, v, FREE_ENDS, valence[v] == 1);
    survey->closed = survey->defects[FREE_ENDS] == 0;
}

Survey mesh_survey(Scope *scope, const Mesh *mesh) {
    const int dimension = mesh_dimension(mesh);
    const Cells *cells = &mesh->cells[dimension];
    Survey survey = {.dimension = dimension,
                     .order = cells->mid_edges ? 2 : 1,
                     .radius_ratios = NEW(scope, double, cells->count),
                     .vertex_marks = NEW(scope, uint16_t, mesh->vertex_count),
                     .cell_marks = NEW(scope, uint16_t, cells->count)};
    Scope *scratch = scope_open(scope);
    survey_vertices(scratch, mesh, &survey);
    survey_cells(scratch, mesh, &survey);
    if (dimension >= TRIANGLES)
        survey_shapes(scratch, mesh, &survey);
    if (dimension == TETS)
        survey_solid(scratch, mesh, &survey);
    else if (dimension == TRIANGLES)
        survey_surface(scratch, mesh, &survey);
    else if (dimension == SEGMENTS)
        survey_curves(scratch, mesh, &survey);
    scope_close(scratch);
    return survey;
}
