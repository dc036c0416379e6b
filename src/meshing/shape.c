#include "meshing/shape.h"

#include "geometry/closest.h"

enum { RAY_STEPS = 32 };

Shape shape_create(Scope *scope, Skin skin) {
    const Triangles surface = skin_triangles(scope, &skin);
    Shape shape = {skin, tree_of_triangles(scope, &surface),
                   bounds_of_points(surface.points, surface.point_count)};
    for (Index s = 0; s < skin.sides.count; s += 3) {
        const Vec3 area = side_area(&skin, s);
        shape.area += norm(area) / 2;
        shape.volume += dot(area, sub(surface.points[surface.corners[s]], surface.points[0])) / 6;
    }
    return shape;
}

typedef struct {
    const Skin *skin;
    Home home;
    Vec3 point, nearest;
    double distance;
} Search;

// Built from the first corner, so that a coordinate which all the corners share stays exact.
static void try_simplex(Search *search, Index side, int count) {
    Vec3 at[4] = {search->point};
    for (int k = 1; k <= count; k++, side = next_side(side))
        at[k] = skin_point(search->skin, side_start(search->skin, side));
    const Closest closest = closest_points((Pairing){1, count + 1}, at);
    if (closest.distance >= search->distance)
        return;
    search->distance = closest.distance;
    search->nearest = at[1];
    for (int k = 2; k <= count; k++)
        search->nearest = add_scaled(search->nearest, -closest.weights[k], sub(at[k], at[1]));
}

static void try_triangle(void *context, Index t) {
    Search *search = context;
    const Side *sides = search->skin->sides.items;
    if (search->home.curve != NONE) {
        for (Index s = 3 * t; s < 3 * t + 3; s++)
            if (sides[s].curve == search->home.curve)
                try_simplex(search, s, 2);
    } else if (sides[3 * t].patch == search->home.patch &&
               dot(side_area(search->skin, 3 * t), search->home.normal) > 0) {
        try_simplex(search, 3 * t, 3);
    }
}

// Most points are very near, so the search starts small.
bool shape_project(const Shape *shape, Home home, double reach, Vec3 *point) {
    Search search = {&shape->skin, home, *point, *point, reach};
    for (double radius = reach / 32;;) {
        const MovingBox box = box_about(*point, radius);
        tree_visit(shape->tree, &box, 0, try_triangle, &search);
        if (search.distance <= radius)
            break;
        radius = fmin(4 * radius, search.distance);
    }
    *point = search.nearest;
    return search.distance < reach;
}

typedef struct {
    const Skin *skin;
    Index triangle;
    Vec3 start, direction;
    double distance;
} Ray;

static void try_hit(void *context, Index t) {
    Ray *ray = context;
    const Vec3 area = side_area(ray->skin, 3 * t);
    const double facing = dot(area, ray->direction);
    Vec3 arm = {0};
    for (Index s = 3 * t; s < 3 * t + 3; s++) {
        arm = sub(skin_point(ray->skin, side_start(ray->skin, s)), ray->start);
        if (dot(cross(arm, side_vector(ray->skin, s)), ray->direction) * facing < 0)
            return;
    }
    const double distance = dot(arm, area) / facing;
    if (t != ray->triangle && distance > 0 && distance < ray->distance)
        ray->distance = distance;
}

double shape_clearance(const Shape *shape, Index triangle, Vec3 point, Vec3 direction,
                       double reach) {
    Ray ray = {&shape->skin, triangle, point, direction, reach};
    const double stride = reach / RAY_STEPS;
    for (int step = 0; step < RAY_STEPS && step * stride < ray.distance; step++) {
        const MovingBox box = {
            {box_about(add_scaled(point, step * stride, direction), 0).at[0],
             box_about(add_scaled(point, (step + 1) * stride, direction), 0).at[0]}};
        tree_visit(shape->tree, &box, 0, try_hit, &ray);
    }
    return ray.distance;
}
