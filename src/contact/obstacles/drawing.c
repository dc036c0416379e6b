#include "contact/obstacles/drawing.h"

// A sphere's triangles then lie at most 0.5 % of its radius within it.
enum { MERIDIANS = 48, HALF_RINGS = MERIDIANS / 4 };

static Vec3 direction_across(Vec3 axis) {
    return normalized(cross(axis, unit_axis(fabs(axis.x) > 0.9)));
}

// Twice as wide as the bodies.
static Triangles draw_plane(Scope *scope, const SceneObstacle *plane, Bounds bodies) {
    static const Index corners[] = {0, 1, 3, 0, 3, 2};
    const Vec3 n = plane->normal, middle = scale(0.5, add(bodies.min, bodies.max));
    const Vec3 center = add_scaled(middle, dot(n, sub(plane->point, middle)), n);
    const Vec3 across = scale(bounds_diagonal(bodies), direction_across(n));
    const Vec3 along = cross(n, across);
    const Triangles square = {4, 2, NEW(scope, Vec3, 4), COPY(scope, corners, 6)};
    for (int k = 0; k < 4; k++)
        square.points[k] =
            add_scaled(add_scaled(center, k & 1 ? 1 : -1, across), k & 2 ? 1 : -1, along);
    return square;
}

static void add_triangle(Triangles *drawing, Index a, Index b, Index c) {
    Index *corners = drawing->corners + 3 * drawing->count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

// The points are the rings' from the bottom up, and then the two poles.
static void join_rings(Triangles *drawing, int rings) {
    const Index top = (rings - 1) * MERIDIANS, poles = rings * MERIDIANS;
    for (Index k = 0; k < MERIDIANS; k++) {
        const Index next = (k + 1) % MERIDIANS;
        add_triangle(drawing, poles, next, k);
        add_triangle(drawing, poles + 1, top + k, top + next);
        for (Index ring = 0; ring < top; ring += MERIDIANS) {
            add_triangle(drawing, ring + k, ring + next, ring + MERIDIANS + next);
            add_triangle(drawing, ring + k, ring + MERIDIANS + next, ring + MERIDIANS + k);
        }
    }
}

// A capsule has its equator twice: once at each end.
static Triangles draw_round(Scope *scope, const SceneObstacle *round) {
    const Vec3 span = sub(round->ends[1], round->ends[0]);
    const bool is_long = norm(span) > 0;
    const Vec3 axis = is_long ? normalized(span) : unit_axis(2);
    const Vec3 across = direction_across(axis), along = cross(axis, across);
    const int rings = 2 * HALF_RINGS - 1 + is_long;
    Triangles drawing = {.points = NEW(scope, Vec3, rings * MERIDIANS + 2),
                         .corners = NEW(scope, Index, 6 * rings * MERIDIANS)};
    for (int ring = 0; ring < rings; ring++) {
        const bool upper = ring >= HALF_RINGS;
        const double latitude = (ring + 1 - HALF_RINGS - (upper && is_long)) * M_PI_2 / HALF_RINGS;
        const Vec3 center = add_scaled(round->ends[upper], round->radius * sin(latitude), axis);
        for (int k = 0; k < MERIDIANS; k++) {
            const double longitude = k * 2 * M_PI / MERIDIANS;
            const Vec3 outward = add_scaled(scale(cos(longitude), across), sin(longitude), along);
            drawing.points[drawing.point_count++] =
                add_scaled(center, round->radius * cos(latitude), outward);
        }
    }
    drawing.points[drawing.point_count++] = add_scaled(round->ends[0], -round->radius, axis);
    drawing.points[drawing.point_count++] = add_scaled(round->ends[1], round->radius, axis);
    join_rings(&drawing, rings);
    if (round->inside)
        triangles_turn(drawing.corners, drawing.count);
    return drawing;
}

Triangles obstacle_drawing(Scope *scope, const Obstacle *obstacle, Bounds bodies) {
    if (obstacle->surface.count > 0)
        return obstacle->surface;
    return obstacle->scene->kind == OBSTACLE_PLANE ? draw_plane(scope, obstacle->scene, bodies)
                                                   : draw_round(scope, obstacle->scene);
}
