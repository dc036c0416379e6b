#include "meshing/delaunay.h"

#include "base/noise.h"
#include "geometry/halving.h"
#include "meshing/predicates.h"

static const double OUTER_REACH = 16; // in diagonals of the bounds

Tets delaunay_start(Scope *scope, Bounds bounds, double *step) {
    static const Vec3 WAYS[OUTER_VERTICES] = {
        {{1, 1, 1}}, {{-1, 1, -1}}, {{1, -1, -1}}, {{-1, -1, 1}}};
    Vec3 outer[OUTER_VERTICES];
    for (int k = 0; k < OUTER_VERTICES; k++)
        outer[k] = add_scaled(bounds.min, OUTER_REACH * bounds_diagonal(bounds), WAYS[k]);
    *step = lattice_step(bounds_of_points(outer, OUTER_VERTICES));
    Tets tets = {scope};
    for (int k = 0; k < OUTER_VERTICES; k++)
        *APPEND(scope, tets.vertices) = (TetVertex){lattice_point(*step, outer[k]), .origin = NONE};
    *APPEND(scope, tets.cells) = (Tet){{0, 1, 2, 3}, {~0, ~0, ~0, ~0}};
    return tets;
}

// A point on a sphere counts as outside. Then it lies in the plane of no face of the cavity, since
// the spheres on both sides of a face cut its plane in one circle.
static bool is_in_sphere(const Tets *tets, double step, Index t, Vec3 point) {
    Vec3 at[4];
    gather_points(tets, tets->cells.items[t].corners, at);
    return sphere_side(step, at, point) > 0;
}

bool delaunay_cavity(Tets *tets, double step, Index t, Vec3 point) {
    tets_begin(tets);
    if (!is_in_sphere(tets, step, t, point))
        return false;
    cavity_add(tets, t);
    for (Index n = 0; n < tets->cavity.count; n++)
        for (int k = 0; k < 4; k++) {
            const Index across = tets->cells.items[tets->cavity.items[n]].across[k];
            if (across >= 0 && !leads_into_cavity(tets, across) &&
                is_in_sphere(tets, step, across / 4, point))
                cavity_add(tets, across / 4);
        }
    return true;
}

void fill_from_vertex(Tets *tets, Index vertex) {
    for (Index n = 0; n < tets->cavity.count; n++) {
        const Tet *tet = &tets->cells.items[tets->cavity.items[n]];
        for (int k = 0; k < 4; k++)
            if (!leads_into_cavity(tets, tet->across[k]))
                *APPEND(tets->scope, tets->filling) = tet_on_face(tet, k, vertex);
    }
    tets_replace(tets, 0);
}

// Crosses any face that hides the point. Among Delaunay's tets that never goes in a circle.
static Index locate(const Tets *tets, double step, Index t, Vec3 point) {
    for (int face = 0; face < 4;) {
        Vec3 at[4];
        gather_points(tets, tets->cells.items[t].corners, at);
        at[face] = point;
        if (orientation(step, at[0], at[1], at[2], at[3]) >= 0) {
            face++;
        } else {
            t = tets->cells.items[t].across[face] / 4;
            face = 0;
        }
    }
    return t;
}

bool delaunay_insert(Tets *tets, double step, Index vertex, Index near) {
    const Vec3 point = tets_point(tets, vertex);
    const Index t = locate(tets, step, tets->vertices.items[near].tet, point);
    if (!delaunay_cavity(tets, step, t, point))
        return false;
    fill_from_vertex(tets, vertex);
    return true;
}

// In random rounds of growing size, each in order through space (Amenta, Choi and Rote 2003).
Index delaunay_insert_all(Tets *tets, double step) {
    Scope *scratch = scope_open(tets->scope);
    const Index count = tets->vertices.count - OUTER_VERTICES;
    Item *items = NEW(scratch, Item, count);
    for (Index k = 0, v = OUTER_VERTICES; k < count; k++, v++)
        items[k] = item_centered(sub(tets_point(tets, v), tets_point(tets, OUTER_VERTICES)), v);
    sort_items(items, 0, count);
    Index last = 0, failed = NONE;
    for (int round = 15; round >= 0; round--)
        for (Index k = 0; k < count && failed == NONE; k++) {
            if (__builtin_ctzll(scramble((uint64_t)k) | 1U << 30) / 2 != round)
                continue;
            if (!delaunay_insert(tets, step, items[k].number, last))
                failed = items[k].number;
            last = items[k].number;
        }
    scope_close(scratch);
    return failed;
}
