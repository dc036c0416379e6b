#include "meshing/shape.h"

#include "geometry/closest.h"

enum { RAY_STEPS = 32, MOST_BOXES = 64 };

static const double OPPOSITE = 0.75; // a cosine

static void grow_tree(Scope *scope, Shape *shape, const Triangles *surface) {
    const Skin *skin = &shape->skin;
    const double shortest = bounds_diagonal(shape->bounds) / MOST_BOXES;
    Scope *scratch = scope_open(scope);
    LIST(MovingBox) boxes = {0};
    LIST(Index) triangles = {0};
    for (Index t = 0; t < surface->count; t++) {
        const Index side = longest_side(skin, t);
        const Vec3 start = skin_point(skin, side_from(skin, side)), along = side_vector(skin, side);
        const Vec3 up = scale(1 / dot(along, along), cross(side_area(skin, side), along));
        const int count = (int)fmax(1, norm(along) / fmax(shortest, 4 * norm(up)));
        for (int k = 0; k < count; k++) {
            const Vec3 from = add_scaled(start, (double)k / count, along);
            const Vec3 to = add_scaled(start, (k + 1.0) / count, along);
            const Bounds bounds =
                count == 1 ? triangle_bounds(surface, t)
                           : bounds_of_points((Vec3[]){from, to, add(from, up), add(to, up)}, 4);
            *APPEND(scratch, boxes) = (MovingBox){{bounds, bounds}};
            *APPEND(scope, triangles) = t;
        }
    }
    shape->tree = tree_create(scope, boxes.items, boxes.count);
    shape->box_count = boxes.count;
    shape->triangle_of = triangles.items;
    scope_close(scratch);
}

Shape shape_create(Scope *scope, Skin skin) {
    const Triangles surface = skin_triangles(scope, &skin);
    Shape shape = {skin, .bounds = bounds_of_points(surface.points, surface.point_count)};
    grow_tree(scope, &shape, &surface);
    shape.volume = triangles_volume(&surface);
    for (Index s = 0; s < skin.sides.count; s += 3)
        shape.area += norm(side_area(&skin, s)) / 2;
    return shape;
}

typedef struct {
    const Skin *skin;
    const Index *triangle_of;
    Home home;
    Vec3 point, nearest;
    double distance;
    Index triangle;
} Search;

// Built from the first corner, so that a coordinate which all the corners share stays exact.
static void try_simplex(Search *search, Index side, int count) {
    Vec3 at[4] = {search->point};
    for (int k = 1; k <= count; k++, side = next_side(side))
        at[k] = skin_point(search->skin, side_from(search->skin, side));
    const Closest closest = closest_points((Pairing){1, count + 1}, at);
    if (closest.distance >= search->distance)
        return;
    search->distance = closest.distance;
    search->triangle = side / 3;
    search->nearest = at[1];
    for (int k = 2; k <= count; k++)
        search->nearest = add_scaled(search->nearest, -closest.weights[k], sub(at[k], at[1]));
}

static void try_triangle(void *context, Index box) {
    Search *search = context;
    const Index t = search->triangle_of[box];
    const Side *sides = search->skin->sides.items;
    if (search->home.curve != NONE) {
        for (Index s = 3 * t; s < 3 * t + 3; s++)
            if (sides[s].curve == search->home.curve)
                try_simplex(search, s, 2);
    } else if (search->home.patch == NONE ||
               (sides[3 * t].patch == search->home.patch &&
                dot(side_area(search->skin, 3 * t), search->home.normal) > 0)) {
        try_simplex(search, 3 * t, 3);
    }
}

// Most points are very near, so the search starts small.
Index shape_land(const Shape *shape, Home home, double reach, Vec3 *point) {
    Search search = {&shape->skin, shape->triangle_of, home, *point, *point, reach, NONE};
    for (double radius = reach / 32;;) {
        const MovingBox box = box_about(*point, radius);
        tree_visit(shape->tree, &box, 0, try_triangle, &search);
        if (search.distance <= radius)
            break;
        radius = fmin(4 * radius, search.distance);
    }
    *point = search.nearest;
    return search.triangle;
}

typedef struct {
    const Skin *skin;
    const Index *triangle_of;
    Index triangle;
    Vec3 start, direction;
    double distance, cosine;
} Ray;

static void try_hit(void *context, Index box) {
    Ray *ray = context;
    const Index t = ray->triangle_of[box];
    const Vec3 area = side_area(ray->skin, 3 * t);
    const double facing = dot(area, ray->direction);
    Vec3 arm = {0};
    for (Index s = 3 * t; s < 3 * t + 3; s++) {
        arm = sub(skin_point(ray->skin, side_from(ray->skin, s)), ray->start);
        if (dot(cross(arm, side_vector(ray->skin, s)), ray->direction) * facing < 0)
            return;
    }
    const double distance = dot(arm, area) / facing;
    if (t != ray->triangle && distance > 0 && distance < ray->distance) {
        ray->distance = distance;
        ray->cosine = fabs(facing) / norm(area);
    }
}

double shape_clearance(const Shape *shape, Index triangle, Vec3 point, Vec3 direction,
                       double reach) {
    Ray ray = {&shape->skin, shape->triangle_of, triangle, point, direction, reach, 1};
    const double stride = reach / RAY_STEPS;
    for (int step = 0; step < RAY_STEPS && step * stride < ray.distance; step++) {
        const MovingBox box = {
            {box_about(add_scaled(point, step * stride, direction), 0).at[0],
             box_about(add_scaled(point, (step + 1) * stride, direction), 0).at[0]}};
        tree_visit(shape->tree, &box, 0, try_hit, &ray);
    }
    return ray.cosine > OPPOSITE ? ray.distance : reach;
}
