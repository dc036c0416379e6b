#include "meshing/inspect.h"

#include "base/wording.h"
#include "geometry/rays.h"
#include "mesh/crossings.h"
#include "mesh/quadratic.h"
#include "mesh/quality.h"
#include "mesh/surface.h"
#include "mesh/topology.h"

static const double FLAT_RATIO = 1e-6, POOR_RATIO = 0.2, POOR_MEAN = 0.7;
static const double NOTED_LOSS = 0.01, NOTED_LOSS_OF_PIECE = 0.1; // shares of the volume
static const double NOTED_DEVIATION = 0.01;                       // of the shape's diagonal

const char *describe_flat_tet(Scope *scope, const Mesh *mesh) {
    for (Index t = 0; t < mesh->cells[TETS].count; t++) {
        const Index *corners = cell_corners(mesh, TETS, t);
        if (simplex_size(mesh->points, corners, TETS) <= 0 ||
            simplex_radius_ratio(mesh->points, corners, TETS) < FLAT_RATIO)
            return scope_format(scope, "a tet at %s would be flat",
                                point_text(scope, cell_middle(mesh, TETS, t)));
    }
    return NULL;
}

// Without crossings, a piece lies wholly within another or wholly outside it.
static Index find_buried_tet(Scope *scope, const Mesh *mesh) {
    Index *piece = NEW(scope, Index, mesh->vertex_count);
    const Index count = mesh_components(scope, mesh, piece);
    const Triangles skin = mesh_triangles(mesh);
    const Rays *rays = count > 1 ? rays_create(scope, &skin) : NULL;
    bool *is_tried = NEW(scope, bool, count);
    for (Index t = 0; rays && t < mesh->cells[TETS].count; t++) {
        bool *tried = &is_tried[piece[*cell_corners(mesh, TETS, t)]];
        if (!*tried && rays_winding(rays, cell_middle(mesh, TETS, t)) > 1)
            return t;
        *tried = true;
    }
    return NONE;
}

const char *describe_overlap(Scope *scope, const Mesh *mesh) {
    Scope *scratch = scope_open(scope);
    const Triangles skin = mesh_triangles(mesh);
    bool *crosses = NEW(scratch, bool, skin.count);
    Index t = 0;
    const int dimension = surface_crossings(scratch, &skin, crosses) > 0 ? TRIANGLES : TETS;
    if (dimension == TETS)
        t = find_buried_tet(scratch, mesh);
    while (dimension == TRIANGLES && !crosses[t])
        t++;
    scope_close(scratch);
    return t == NONE ? NULL
                     : scope_format(scope, "flat triangles would close the narrow gap at %s",
                                    point_text(scope, cell_middle(mesh, dimension, t)));
}

// A point that is nearer than the furthest so far needs no wide search.
static void measure_from(const Shape *shape, Vec3 point, Deviation *most) {
    const Home anywhere = {NONE, NONE};
    const double diagonal = bounds_diagonal(shape->bounds);
    Vec3 nearest = point;
    for (double reach = fmax(most->distance, 1e-4 * diagonal);
         !shape_project(shape, anywhere, reach, &nearest) && reach < diagonal;)
        reach *= 4;
    if (norm(sub(nearest, point)) > most->distance)
        *most = (Deviation){norm(sub(nearest, point)), point};
}

Deviation find_deviation(Scope *scope, const Mesh *mesh, const Shape *shape) {
    Scope *scratch = scope_open(scope);
    const Triangles triangles = mesh_triangles(mesh);
    const Shape skin = shape_create(scratch, skin_of_triangles(scratch, &triangles));
    Deviation most = {0};
    for (Index t = 0; t < triangles.count; t++)
        measure_from(shape, cell_middle(mesh, TRIANGLES, t), &most);
    for (Index v = 0; v < shape->skin.vertices.count; v++)
        measure_from(&skin, skin_point(&shape->skin, v), &most);
    scope_close(scratch);
    return most;
}

static void warn_of_pieces(Scope *scope, const Result *result, const Shape *shape, Place place) {
    const Skin *skin = &shape->skin;
    const SkinPieces pieces = skin_pieces(scope, skin);
    Index *piece_of_patch = NEW(scope, Index, shape->patch_count);
    for (Index s = 0; s < skin->sides.count; s += 3)
        piece_of_patch[skin->sides.items[s].patch] = pieces.of_triangle[s / 3];
    double *kept = NEW(scope, double, pieces.count); // the share of each one's volume
    for (Index t = 0; t < result->mesh.cells[TRIANGLES].count; t++) {
        const Index p = piece_of_patch[result->patch_of[t]];
        Vec3 at[4] = {pieces.items[p].apex};
        mesh_cell_points(&result->mesh, TRIANGLES, t, at + 1);
        kept[p] += simplex_size(at, (Index[]){0, 1, 2, 3}, TETS) / pieces.items[p].volume;
    }
    Index off = 0, worst = 0;
    for (Index p = 0; p < pieces.count; p++) {
        off += fabs(kept[p] - 1) > NOTED_LOSS_OF_PIECE;
        worst = fabs(kept[p] - 1) > fabs(kept[worst] - 1) ? p : worst;
    }
    if (off > 0)
        warn(scope,
             "%s: the volume of %s is over %g %% off: the %s at %s keeps %.0f %% of its own; "
             "use more vertices",
             place_text(scope, place), count_of(scope, off, "piece"), 100 * NOTED_LOSS_OF_PIECE,
             pieces.items[worst].volume < 0 ? "cavity" : "solid",
             point_text(scope, pieces.items[worst].apex), 100 * kept[worst]);
}

static void warn_of_poor_tets(Scope *scope, const Mesh *mesh, Place place) {
    Index poor = 0, worst = 0;
    double least = 1, mean = 0;
    for (Index t = 0; t < mesh->cells[TETS].count; t++) {
        const double ratio = simplex_radius_ratio(mesh->points, cell_corners(mesh, TETS, t), TETS);
        mean += ratio / mesh->cells[TETS].count;
        poor += ratio < POOR_RATIO;
        worst = ratio < least ? t : worst;
        least = fmin(least, ratio);
    }
    if (mean < POOR_MEAN)
        warn(scope,
             "%s: the mean radius ratio is only %.2g, since walls or details are much thinner than "
             "the tets; use more vertices, or a shell",
             place_text(scope, place), mean);
    else if (poor > 0)
        warn(scope,
             "%s: the radius ratio is under %g in %s, down to %.2g at %s, where the shape has a "
             "tiny detail, a sharp wedge or a thin wall",
             place_text(scope, place), POOR_RATIO, count_of(scope, poor, "tet"), least,
             point_text(scope, cell_middle(mesh, TETS, worst)));
}

void warn_of_flaws(Scope *scope, const Result *result, const Shape *shape, Deviation deviation,
                   Place place) {
    Scope *scratch = scope_open(scope);
    const Triangles skin = mesh_triangles(&result->mesh);
    const double error = triangles_volume(&skin) / shape->volume - 1;
    if (fabs(error) > NOTED_LOSS)
        warn(scope, "%s: the tets' volume is %.1f %% %s than the surface's; use more vertices",
             place_text(scratch, place), 100 * fabs(error), error < 0 ? "less" : "more");
    if (deviation.distance > NOTED_DEVIATION * bounds_diagonal(shape->bounds))
        warn(scope, "%s: the skin is %.3g from the surface at %s; use more vertices",
             place_text(scratch, place), deviation.distance, point_text(scratch, deviation.at));
    warn_of_pieces(scratch, result, shape, place);
    warn_of_poor_tets(scratch, &result->mesh, place);
    scope_close(scratch);
}
