// A prescribed rigid motion at one time.
#pragma once

#include "scene/scene.h"

typedef struct {
    Vec3 axis; // of unit length
    double radians;
} Turn;

// About one axis the angles add, so that whole turns count. Otherwise the result is the shorter way
// round.
Turn turn_then(Turn first, Turn second);

static inline Turn turn_back(Turn turn) {
    return (Turn){turn.axis, -turn.radians};
}

typedef struct {
    Vec3 axis, center, translation;
    double radians;
    // The sum of axis × radians over a motion and its parents. Unlike the turn, it never jumps.
    Vec3 winding;
} Pose;

static inline Turn pose_turn(Pose pose) {
    return (Turn){pose.axis, pose.radians};
}

// The first disregards `is_relative`.
Pose absolute_pose(const Motion *motion, double time);
Pose motion_pose(const Motion *motion, double time);

// What takes the orientation of one pose to that of another.
static inline Turn turn_between(Pose from, Pose to) {
    return turn_then(turn_back(pose_turn(from)), pose_turn(to));
}

static inline Vec3 pose_displacement(const Pose *pose, Vec3 point) {
    return add(pose->translation,
               turn_displacement(pose->axis, pose->radians, sub(point, pose->center)));
}

static inline Vec3 pose_direction(const Pose *pose, Vec3 direction) {
    return turned_about(pose->axis, pose->radians, direction);
}

// A pose as a matrix, for the many points that it is applied to.
typedef struct {
    Vec3 center, translation;
    Mat3 turn; // the rows of R − I
} Stance;

static inline Stance stance_of(Pose pose) {
    Stance stance = {pose.center, pose.translation};
    for (int axis = 0; axis < 3; axis++)
        stance.turn.row[axis] = turn_displacement(pose.axis, -pose.radians, unit_axis(axis));
    return stance;
}

static inline Vec3 stance_displacement(const Stance *stance, Vec3 point) {
    return add(stance->translation, apply(stance->turn, sub(point, stance->center)));
}

// Where the material that is now at `position` was before its motion.
static inline Vec3 stance_origin(const Stance *stance, Vec3 position) {
    const Vec3 back = sub(position, stance->translation), arm = sub(back, stance->center);
    Vec3 origin = back;
    for (int axis = 0; axis < 3; axis++)
        origin = add_scaled(origin, arm.at[axis], stance->turn.row[axis]);
    return origin;
}

// How far that material has come since another stance.
static inline Vec3 stance_travel(const Stance *from, const Stance *to, Vec3 position) {
    const Vec3 origin = stance_origin(to, position);
    return sub(stance_displacement(to, origin), stance_displacement(from, origin));
}
