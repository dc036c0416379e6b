// Delaunay refinement: a vertex goes to the centre of each sphere that is too large for its place,
// and the bar is lowered in rounds.
#include "meshing/seeding.h"

#include "meshing/delaunay.h"
#include "meshing/measures.h"
#include "meshing/predicates.h"

// All in sizes. With no radius above the first, smoothed edges come out as long as the skin's.
static const double FITTING_RADIUS = 0.68, FIRST_RADIUS = 4, LEAST_RADIUS = 0.5;

static bool has_room(const Tets *tets, double step, Vec3 point, double depth) {
    for (Index n = 0; n < tets->cavity.count; n++) {
        const Tet *tet = &tets->cells.items[tets->cavity.items[n]];
        for (int k = 0; k < 4; k++) {
            if (leads_into_cavity(tets, tet->across[k]))
                continue;
            Vec3 at[4];
            gather_points(tets, tet->corners, at);
            at[k] = point;
            const int *face = FACE_CORNERS[k];
            const Vec3 area = cross(sub(at[face[1]], at[face[0]]), sub(at[face[2]], at[face[0]]));
            if (tet->across[k] < 0 ? six_volumes(at) < depth * norm(area)
                                   : orientation(step, at[0], at[1], at[2], at[3]) <= 0)
                return false;
        }
    }
    return true;
}

static void refine_tet(Tets *tets, double step, const Sizing *sizing, Index t, double bar) {
    const Index *corners = tets->cells.items[t].corners;
    Vec3 at[4];
    gather_points(tets, corners, at);
    const Vec3 arm = scale(0.5 / six_volumes(at), circumcenter_moment(at));
    const double radius = norm(arm);
    double size = 0;
    for (int k = 0; k < 4; k++)
        size += tets->vertices.items[corners[k]].size / 4;
    const Vec3 center = lattice_point(step, add(at[0], arm));
    if (!(radius > bar * size && bounds_enclose(sizing->bounds, (Bounds){center, center})))
        return;
    size = size_at(sizing, center);
    if (radius <= bar * size || !delaunay_cavity(tets, step, t, center) ||
        !has_room(tets, step, center, LEAST_DEPTH * size))
        return;
    *APPEND(tets->scope, tets->vertices) = (TetVertex){center, size, NONE, NONE, INSIDE};
    fill_from_vertex(tets, tets->vertices.count - 1);
}

// The bar falls ever more slowly, so that the last round, which is cut short, adds few.
double seed_inside(Tets *tets, double step, const Sizing *sizing, Index count) {
    const Index on_skin = tets->vertices.count;
    double bar = FIRST_RADIUS, fitting = NAN;
    for (;;) {
        for (Index t = 0; t < tets->cells.count && tets->vertices.count < count; t++)
            if (!is_free(tets, t))
                refine_tet(tets, step, sizing, t, bar);
        const double inside = tets->vertices.count - on_skin;
        if (bar >= FITTING_RADIUS)
            fitting = inside * pow(bar / FITTING_RADIUS, 3);
        if (tets->vertices.count == count || bar < LEAST_RADIUS)
            return fitting;
        const double lower = bar * fmax(0.8, fmin(0.995, pow(inside / (count - on_skin), 0.2)));
        bar = bar > FITTING_RADIUS ? fmax(lower, FITTING_RADIUS) : lower;
    }
}
