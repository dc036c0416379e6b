// `obstacles`.
#include "scene/sections.h"
#include "scene/sources.h"

#include <string.h>

static Vec3 turn(const Transform *transform, Vec3 direction) {
    return turned_about(transform->axis, transform->radians, direction);
}

// A normal goes with the inverse transpose: it is divided by the scale, then turned.
static void read_plane(SceneObstacle *plane, const Node *map, const Transform *transform) {
    Vec3 normal = read_direction(node_find(map, "normal"));
    for (int axis = 0; axis < 3; axis++)
        normal.at[axis] /= transform->scale.at[axis];
    plane->normal = turn(transform, scale(plane->inside ? -1 : 1, normalized(normal)));
    plane->point = transform_point(transform, read_vector(node_find(map, "point")));
    if (!is_finite(plane->point) || !(norm(plane->normal) > 0.5))
        refuse(map->parent, "the plane is not finite after its transform; use a milder scale");
}

static double uniform_scale(const Node *shape, const Transform *transform) {
    const double factor = fabs(transform->scale.x);
    if (fabs(transform->scale.y) != factor || fabs(transform->scale.z) != factor)
        refuse(node_find(node_find(shape->parent, "transform"), "scale"),
               "an obstacle of kind '%s' cannot be scaled by a different factor along each axis; "
               "give one factor, or use a mesh",
               shape->key);
    return factor;
}

static void check_extent(const Node *shape, Vec3 middle, double least, double most) {
    if (!(norm(middle) + most <= LIMIT_COORDINATE))
        refuse(shape, "the %s reaches past the limit of %g on coordinates; check it and its scale",
               shape->key, LIMIT_COORDINATE);
    if (!(least > fmax(1e-14 * norm(middle), 1 / LIMIT_COORDINATE)))
        refuse(shape, "the %s is too small for its coordinates to resolve; check it and its scale",
               shape->key);
}

static void read_round(SceneObstacle *round, const Node *map, const Transform *transform) {
    round->radius = uniform_scale(map, transform) * number_at(map, "radius");
    for (int end = 0; end < 2; end++) {
        const char *key = round->kind == OBSTACLE_SPHERE ? "center" : (end ? "to" : "from");
        round->ends[end] = transform_point(transform, read_vector(node_find(map, key)));
        check_extent(map, round->ends[end], round->radius, round->radius);
    }
}

// A box is its own mirror image, so the signs of the scale only move its centre.
static void read_box(SceneObstacle *box, const Node *map, const Transform *transform) {
    const Bounds bounds = read_bounds(map);
    box->center = transform_point(transform, scale(0.5, add(bounds.min, bounds.max)));
    for (int axis = 0; axis < 3; axis++) {
        const double half =
            fabs(transform->scale.at[axis]) * (bounds.max.at[axis] - bounds.min.at[axis]) / 2;
        check_extent(map, box->center, half, half);
        box->half_size.at[axis] = half;
        box->axes.row[axis] = turn(transform, unit_axis(axis));
    }
}

// `fps` and `start` stand beside `mesh`, or beside its `file`.
static void read_sequence(SceneObstacle *obstacle, const Node *mesh) {
    const Node *inner = node_find(mesh, "fps"), *outer = node_find(mesh->parent, "fps");
    if (inner && outer)
        refuse(outer, "'fps' is given in 'mesh' too; keep one");
    const Node *fps = inner ? inner : outer;
    check_sequence(mesh, obstacle->source.path, fps);
    if (!fps)
        return;
    obstacle->fps = fps->number;
    obstacle->start = number_at(fps->parent, "start");
}

static SceneObstacle read_obstacle(Scope *scope, const char *scene_path, const Node *map) {
    SceneObstacle obstacle = {
        .place = map->place,
        .name = read_name(scope, map),
        .inside = number_at(map, "inside") != 0,
        .motion = read_motion(scope, node_find(map, "motion")),
        .friction = read_friction(map),
        .where = read_selection(scope, map),
    };
    if (obstacle.where.kind == WHERE_NEAR)
        refuse(node_find(map, "where"), "'near' selects one vertex, but an obstacle collides by "
                                        "whole triangles; use a box, a group or an expression");
    while (!node_find(map, obstacle_kind_names[obstacle.kind]))
        obstacle.kind++;
    Node *shape = node_find(map, obstacle_kind_names[obstacle.kind]);
    const Transform transform = read_transform(node_find(map, "transform"));
    if (obstacle.kind == OBSTACLE_PLANE) {
        read_plane(&obstacle, shape, &transform);
    } else if (obstacle.kind == OBSTACLE_BOX) {
        read_box(&obstacle, shape, &transform);
    } else if (obstacle.kind == OBSTACLE_SPHERE || obstacle.kind == OBSTACLE_CAPSULE) {
        read_round(&obstacle, shape, &transform);
    } else {
        obstacle.source = read_source(scope, scene_path, shape);
        obstacle.source.transform = transform;
        if (obstacle.kind == OBSTACLE_MESH)
            read_sequence(&obstacle, shape);
        else
            uniform_scale(shape, &transform);
    }
    return obstacle;
}

void read_obstacles(Scope *scope, Scene *scene, const Node *root) {
    const Node *entries = node_find(root, "obstacles");
    scene->obstacle_count = node_count(entries);
    SceneObstacle *obstacles = NEW(scope, SceneObstacle, scene->obstacle_count);
    for (int i = 0; i < scene->obstacle_count; i++)
        obstacles[i] = read_obstacle(scope, scene->path, node_at(entries, i));
    scene->obstacles = obstacles;
}
