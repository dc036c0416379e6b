#include "mesh/crowd.h"

#include "base/harvest.h"
#include "geometry/box_tree.h"
#include "mesh/boundary.h"

// The gap to keep, in heights of the triangles; and of a smaller one, the share to keep.
static const double MARGIN = 0.02, KEPT_SHARE = 0.8;
// Of that gap, the share within which two things count as attached.
static const double NEAR_SHARE = 0.05;

static Mesh skin_of(Scope *scope, const Mesh *solid) {
    const Simplices faces = mesh_simplices(scope, solid, TETS, TRIANGLES);
    const Boundary boundary = mesh_boundary(scope, solid, &faces);
    return (Mesh){.vertex_count = solid->vertex_count,
                  .cells[TRIANGLES] = boundary_triangles(scope, &boundary)};
}

static void claim_edges(Scope *scratch, const Mesh *mesh, CrowdTile *tiles) {
    const Simplices edges = mesh_simplices(scratch, mesh, TRIANGLES, SEGMENTS);
    for (Index e = 0; e < edges.count; e++) {
        const Index t = edges.cells[edges.first_cell[e]];
        for (int k = 0; k < 3; k++)
            tiles[t].own_edges |= (cell_corners(mesh, TRIANGLES, t)[k] == edges.corners[2 * e])
                                  << k;
    }
}

void crowd_add(Crowd *crowd, const Mesh *mesh, const double *radii, int group) {
    Scope *scratch = scope_open(crowd->scope);
    const Mesh surface = mesh->cells[TETS].count > 0 ? skin_of(scratch, mesh) : *mesh;
    const int dimension = mesh_dimension(&surface);
    const Index first_tile = crowd->tiles.count, first_point = crowd->radii.count;
    for (Index v = 0; v < mesh->vertex_count; v++)
        *APPEND(crowd->scope, crowd->radii) = radii ? radii[v] : 0;
    bool *is_claimed = NEW(scratch, bool, mesh->vertex_count);
    for (Index cell = 0; cell < surface.cells[dimension].count; cell++) {
        CrowdTile *tile = APPEND(crowd->scope, crowd->tiles);
        *tile =
            (CrowdTile){.group = group, (unsigned char)(dimension + 1), 0, dimension == SEGMENTS};
        for (int k = 0; k <= dimension; k++) {
            const Index vertex = cell_corners(&surface, dimension, cell)[k];
            tile->corners[k] = first_point + vertex;
            tile->own_points |= !is_claimed[vertex] << k;
            is_claimed[vertex] = true;
        }
    }
    if (dimension == TRIANGLES)
        claim_edges(scratch, &surface, crowd->tiles.items + first_tile);
    scope_close(scratch);
}

// What is within a radius already may go no deeper.
Divide couple_divide(const Couple *couple, const Vec3 *points) {
    Vec3 corners[4];
    for (int k = 0; k < 4; k++)
        corners[k] = points[couple->corners[k]];
    const Closest closest = closest_points(couple->pairing, corners);
    const double gap = closest.distance - couple->radius;
    const double near = fmax(couple->radius, NEAR_SHARE * couple->margin);
    return (Divide){closest.normal,
                    gap > 0 ? couple->radius + fmin(KEPT_SHARE * gap, couple->margin)
                            : closest.distance,
                    fmin(fmax(2 * closest.distance / near - 1, 0), 1)};
}

typedef struct {
    const Crowd *crowd;
    const Vec3 *from, *to;
    const BoxTree *tree;
    const MovingBox *boxes;
    const double *margins; // of each tile; infinite if it stands still
} Search;

typedef struct {
    const Search *search;
    Index tile;
    Basket *basket;
} Visit;

static bool may_close(const Search *search, const Couple *couple) {
    const Divide divide = couple_divide(couple, search->from);
    const Vec3 origin = search->from[couple->corners[0]];
    double lowest = INFINITY, highest = -INFINITY;
    for (int k = 0; k < 4; k++) {
        const double from = dot(divide.normal, sub(search->from[couple->corners[k]], origin));
        const double to = dot(divide.normal, sub(search->to[couple->corners[k]], origin));
        if (k < couple->pairing.split)
            lowest = fmin(lowest, fmin(from, to));
        else
            highest = fmax(highest, fmax(from, to));
    }
    return lowest - highest < divide.least || divide.liberty < 1;
}

static void try_couple(const Visit *visit, Couple couple) {
    const int split = couple.pairing.split;
    const double *radii = visit->search->crowd->radii.items;
    double reach[2] = {0};
    for (int k = 0; k < 4; k++) {
        reach[k >= split] = fmax(reach[k >= split], radii[couple.corners[k]]);
        for (int j = split; j < 4 && k < split; j++)
            if (couple.corners[k] == couple.corners[j])
                return;
    }
    couple.radius = reach[0] + reach[1];
    if (may_close(visit->search, &couple))
        *(Couple *)basket_add(visit->basket) = couple;
}

static void try_points(const Visit *visit, const CrowdTile *of_points, const CrowdTile *face,
                       double margin) {
    const Index *c = face->corners;
    for (int k = 0; k < 3 && face->count == 3; k++)
        if (of_points->own_points >> k & 1)
            try_couple(visit,
                       (Couple){{1, 4}, {of_points->corners[k], c[0], c[1], c[2]}, 0, margin});
}

static void meet_tile(void *context, Index other) {
    const Visit *visit = context;
    const Search *search = visit->search;
    const Crowd *crowd = search->crowd;
    const CrowdTile *a = &crowd->tiles.items[visit->tile], *b = &crowd->tiles.items[other];
    const double margin = fmin(search->margins[visit->tile], search->margins[other]);
    if (isinf(margin) || !crowd->meet[a->group * crowd->group_count + b->group])
        return;
    try_points(visit, a, b, margin);
    try_points(visit, b, a, margin);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3 && a->own_edges >> i & 1; j++)
            if (b->own_edges >> j & 1)
                try_couple(visit, (Couple){{2, 4},
                                           {a->corners[i], a->corners[(i + 1) % 3], b->corners[j],
                                            b->corners[(j + 1) % 3]},
                                           0,
                                           margin});
}

static void search_from(const void *context, Index place, Basket *basket) {
    const Search *search = context;
    Visit visit = {search, tree_order(search->tree)[place], basket};
    tree_visit(search->tree, &search->boxes[visit.tile], place + 1, meet_tile, &visit);
}

static double margin_of(const CrowdTile *tile, const Vec3 *from, const Vec3 *to) {
    double longest = 0, way = 0;
    for (int k = 0; k < tile->count; k++) {
        const Index vertex = tile->corners[k];
        way += norm(sub(to[vertex], from[vertex]));
        longest =
            fmax(longest, norm(sub(from[tile->corners[(k + 1) % tile->count]], from[vertex])));
    }
    if (way == 0)
        return INFINITY;
    return longest > 0 ? MARGIN * 2 * simplex_size(from, tile->corners, TRIANGLES) / longest : 0;
}

// Only triangles may move.
Couples crowd_couples(Scope *scope, int threads, const Crowd *crowd, const Vec3 *from,
                      const Vec3 *to) {
    Scope *scratch = scope_open(scope);
    const Index count = crowd->tiles.count;
    MovingBox *boxes = NEW_RAW(scratch, MovingBox, count);
    double *margins = NEW_RAW(scratch, double, count);
    for (Index t = 0; t < count; t++) {
        const CrowdTile *tile = &crowd->tiles.items[t];
        margins[t] = margin_of(tile, from, to);
        Bounds bounds = empty_bounds();
        double pad = 0;
        for (int k = 0; k < tile->count; k++) {
            bounds_include(&bounds, from[tile->corners[k]]);
            bounds_include(&bounds, to[tile->corners[k]]);
            pad = fmax(pad, crowd->radii.items[tile->corners[k]]);
        }
        bounds = bounds_with_margin(bounds, pad + (isinf(margins[t]) ? 0 : margins[t]));
        boxes[t] = (MovingBox){{bounds, bounds}};
    }
    const Search search = {crowd, from, to, tree_create(scratch, boxes, count), boxes, margins};
    const Harvest found =
        parallel_harvest(scope, threads, count, sizeof(Couple), INT32_MAX, search_from, &search);
    scope_close(scratch);
    return (Couples){found.items, found.count};
}
