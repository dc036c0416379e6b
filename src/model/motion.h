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
