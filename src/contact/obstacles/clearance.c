// The signed distance of each kind of obstacle.
#include "contact/obstacles/obstacle.h"

// On the axis itself, any direction across it will do.
static Clearance from_capsule(const SceneObstacle *capsule, Vec3 point) {
    const Vec3 axis = sub(capsule->ends[1], capsule->ends[0]), arm = sub(point, capsule->ends[0]);
    const double along = dot(arm, axis), square = dot(axis, axis);
    const double share = along <= 0 ? 0 : (along >= square ? 1 : along / square);
    const Vec3 away = add_scaled(arm, -share, axis);
    const double length = norm(away);
    if (length > 1e-14 * norm(arm))
        return (Clearance){length - capsule->radius, scale(1 / length, away)};
    return (Clearance){-capsule->radius,
                       square > 0 ? normalized(cross(axis, unit_axis(fabs(axis.x) > fabs(axis.y))))
                                  : unit_axis(2)};
}

// Wall 2 k looks along axis k, and wall 2 k + 1 against it.
static Clearance from_side(const SceneObstacle *box, int wall, Vec3 point) {
    const Vec3 outward = scale(wall % 2 ? -1 : 1, box->axes.row[wall / 2]);
    return (Clearance){dot(outward, sub(point, box->center)) - box->half_size.at[wall / 2],
                       outward};
}

static Clearance from_box(const SceneObstacle *box, Vec3 point) {
    Clearance nearest = {-INFINITY};
    Vec3 away = vec3(0, 0, 0);
    for (int axis = 0; axis < 3; axis++) {
        const bool behind = dot(box->axes.row[axis], sub(point, box->center)) < 0;
        const Clearance side = from_side(box, 2 * axis + behind, point);
        if (side.distance > 0)
            away = add_scaled(away, side.distance, side.normal);
        if (side.distance > nearest.distance)
            nearest = side;
    }
    const double length = norm(away);
    return length > 0 ? (Clearance){length, scale(1 / length, away)} : nearest;
}

Clearance obstacle_clearance(const Obstacle *obstacle, int wall, Vec3 point) {
    const SceneObstacle *shape = obstacle->scene;
    if (shape->kind == OBSTACLE_PLANE)
        return (Clearance){dot(shape->normal, sub(point, shape->point)), shape->normal};
    Clearance outer;
    if (shape->kind == OBSTACLE_BOX)
        outer = shape->inside ? from_side(shape, wall, point) : from_box(shape, point);
    else if (shape->kind == OBSTACLE_SDF)
        outer = grid_sample(&obstacle->grid, point);
    else
        outer = from_capsule(shape, point);
    return shape->inside ? (Clearance){-outer.distance, scale(-1, outer.normal)} : outer;
}
