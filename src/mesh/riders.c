#include "mesh/riders.h"

#include "base/loop.h"
#include "geometry/box_tree.h"
#include "geometry/nearest.h"
#include "mesh/topology.h"

enum { ANY_PART = -1 };

// The rows of the least rotation's transpose, from unit vector a to b: two reflections.
static Mat3 least_turn(Vec3 a, Vec3 b) {
    const Vec3 between = add(a, b);
    const Mat3 turn = add_outer(add_outer(diagonal(1), scale(2, a), b),
                                scale(-2 / dot(between, between), between), between);
    return dot(between, between) > 1e-12 ? turn : diagonal(-1);
}

// Its rows are orthonormal. A triangle that has gone flat turns nothing.
static Mat3 frame_of(const Rider *rider, const Vec3 *vertices) {
    if (rider->count < 2)
        return diagonal(1);
    const Vec3 origin = vertices[rider->corners[0]],
               side = sub(vertices[rider->corners[1]], origin);
    const Vec3 along = normalized(side);
    if (rider->count == 2)
        return least_turn(rider->tangent, along);
    const Vec3 normal = normalized(cross(side, sub(vertices[rider->corners[2]], origin)));
    return is_finite(normal) ? (Mat3){{along, cross(normal, along), normal}} : diagonal(1);
}

Vec3 rider_position(const Rider *rider, const Vec3 *vertices) {
    Vec3 position = apply_transposed(frame_of(rider, vertices), rider->offset);
    for (int k = 0; k < rider->count; k++)
        position = add_scaled(position, rider->weights[k], vertices[rider->corners[k]]);
    return position;
}

typedef struct {
    const Mesh *mesh;
    int dimension;
    const BoxTree *tree;
    double cell_size, reach;
    const Passenger *passengers;
    Index *parts; // of each vertex, or NULL if they are not the passengers'
    Rider *riders;
} Mounting;

typedef struct {
    const Mounting *mounting;
    Vec3 point;
    Index part, cell;
    Nearest nearest;
} Quest;

static void try_cell(void *context, Index cell) {
    Quest *quest = context;
    const Mesh *mesh = quest->mounting->mesh;
    const int dimension = quest->mounting->dimension;
    const Index *vertices = cell_corners(mesh, dimension, cell);
    if ((quest->part != ANY_PART && quest->mounting->parts[vertices[0]] != quest->part) ||
        simplex_size(mesh->points, vertices, dimension) == 0)
        return;
    Vec3 corners[4];
    for (int k = 0; k <= dimension; k++)
        corners[k] = mesh->points[vertices[k]];
    const Nearest nearest = nearest_in_simplex(corners, dimension + 1, quest->point);
    if (nearest.distance < quest->nearest.distance) {
        quest->cell = cell;
        quest->nearest = nearest;
    }
}

static Rider mount_on_cell(const Mounting *mounting, Vec3 point, Index part, double reach) {
    Quest quest = {mounting, point, part, -1, {INFINITY}};
    double radius = 0;
    while (quest.nearest.distance > radius && radius < reach) {
        radius = fmin(fmax(2 * radius, fmax(mounting->cell_size / 8, 1e-6 * reach)), reach);
        const MovingBox box = box_about(point, radius);
        tree_visit(mounting->tree, &box, 0, try_cell, &quest);
    }
    if (quest.nearest.distance > reach)
        return (Rider){0};
    Rider rider = {mounting->dimension + 1};
    for (int k = 0; k < rider.count; k++) {
        rider.corners[k] = cell_corners(mounting->mesh, mounting->dimension, quest.cell)[k];
        rider.weights[k] = quest.nearest.weights[k];
    }
    const Vec3 *vertices = mounting->mesh->points;
    rider.tangent = normalized(sub(vertices[rider.corners[1]], vertices[rider.corners[0]]));
    return rider;
}

static Rider seat(const Mounting *mounting, Passenger passenger) {
    const Mesh *mesh = mounting->mesh;
    if (passenger.vertex < mesh->vertex_count &&
        norm(sub(passenger.point, mesh->points[passenger.vertex])) < 1e-3 * mounting->cell_size)
        return (Rider){1, {(Index)passenger.vertex}, {1}};
    const Rider own = mounting->parts
                          ? mount_on_cell(mounting, passenger.point, passenger.part,
                                          fmin(mounting->cell_size / 4, mounting->reach))
                          : (Rider){0};
    return own.count > 0 ? own
                         : mount_on_cell(mounting, passenger.point, ANY_PART, mounting->reach);
}

static void mount(const void *context, Index begin, Index end) {
    const Mounting *mounting = context;
    const Vec3 *vertices = mounting->mesh->points;
    for (Index k = begin; k < end; k++) {
        Rider *rider = &mounting->riders[k];
        *rider = seat(mounting, mounting->passengers[k]);
        rider->offset = apply(frame_of(rider, vertices),
                              sub(mounting->passengers[k].point, rider_position(rider, vertices)));
    }
}

Rider *riders_create(Scope *scope, int threads, const Mesh *mesh, const Passenger *passengers,
                     Index count, Index part_count, double reach) {
    Mounting mounting = {mesh, mesh_dimension(mesh), .reach = reach, passengers,
                         .riders = NEW(scope, Rider, count)};
    const Index cells = mesh->cells[mounting.dimension].count;
    Scope *scratch = scope_open(scope);
    MovingBox *boxes = NEW(scratch, MovingBox, cells);
    for (Index cell = 0; cell < cells; cell++) {
        Bounds bounds = empty_bounds();
        for (int k = 0; k <= mounting.dimension; k++)
            bounds_include(&bounds, mesh->points[cell_corners(mesh, mounting.dimension, cell)[k]]);
        boxes[cell] = (MovingBox){{bounds, bounds}};
        mounting.cell_size += bounds_diagonal(bounds) / cells;
    }
    Index *parts = NEW(scratch, Index, mesh->vertex_count);
    mounting.parts =
        part_count > 1 && mesh_components(scratch, mesh, parts) == part_count ? parts : NULL;
    mounting.tree = tree_create(scratch, boxes, cells);
    parallel_for(threads, count, mount, &mounting);
    scope_close(scratch);
    return mounting.riders;
}
