#include "model/motion.h"

Turn turn_then(Turn first, Turn second) {
    if (first.radians == 0 || second.radians == 0)
        return first.radians == 0 ? second : first;
    const Vec3 across = cross(second.axis, first.axis);
    const double cosine = dot(first.axis, second.axis);
    if (norm(across) < 1e-14)
        return (Turn){second.axis, second.radians + copysign(1, cosine) * first.radians};
    // The product of the two quaternions.
    const double c1 = cos(first.radians / 2), s1 = sin(first.radians / 2);
    const double c2 = cos(second.radians / 2), s2 = sin(second.radians / 2);
    const double real = c1 * c2 - s1 * s2 * cosine;
    const Vec3 vector =
        add_scaled(add_scaled(scale(s1 * c2, first.axis), s2 * c1, second.axis), s1 * s2, across);
    return (Turn){norm(vector) > 0 ? normalized(vector) : first.axis,
                  2 * atan(norm(vector) / real)};
}

Pose absolute_pose(const Motion *motion, double time) {
    const Vec3 origin = vec3(0, 0, 0);
    const double degrees = motion->degrees ? expression_value(motion->degrees, origin, time) : 0;
    const double radians = degrees * (M_PI / 180);
    const Pose own = {motion->axis, motion->center, vector_value(&motion->translate, origin, time),
                      radians, scale(radians, motion->axis)};
    if (!motion->parent)
        return own;
    const Pose parent = absolute_pose(motion->parent, time);
    const Turn turn = turn_then(pose_turn(own), pose_turn(parent));
    const Vec3 carried = pose_displacement(&parent, add(own.center, own.translation));
    return (Pose){turn.axis, own.center, add(own.translation, carried), turn.radians,
                  add(own.winding, parent.winding)};
}

Pose motion_pose(const Motion *motion, double time) {
    const Pose pose = absolute_pose(motion, time);
    if (!motion->is_relative)
        return pose;
    const Pose first = absolute_pose(motion, 0);
    const Turn turn = turn_between(first, pose);
    return (Pose){turn.axis, add(pose.center, first.translation),
                  sub(pose.translation, first.translation), turn.radians,
                  sub(pose.winding, first.winding)};
}
