#include "contact/barrier/courses.h"

#include "model/motion.h"

// At this turn, a chord is 3 % nearer to the axis than the arc.
static const double MOST_RADIANS = M_PI / 6 * (1 + 1e-9);

static bool is_crooked(const Motion *motion, Span span, double leeway, bool may_spin) {
    enum { SAMPLES = 7 };
    const Pose first = motion_pose(motion, span.from), last = motion_pose(motion, span.to);
    for (int k = 1; k <= SAMPLES; k++) {
        const double share = (double)k / SAMPLES;
        const Pose pose = motion_pose(motion, span.from + share * (span.to - span.from));
        const Vec3 straight =
            add_scaled(first.translation, share, sub(last.translation, first.translation));
        const double radians =
            fmax(fabs(turn_between(first, pose).radians), norm(sub(pose.winding, first.winding)));
        if ((!may_spin && radians > MOST_RADIANS) || norm(sub(pose.translation, straight)) > leeway)
            return true;
    }
    return false;
}

static bool is_on_axis(const Motion *motion, Vec3 point, double radius) {
    return norm(cross(motion->axis, sub(point, motion->center))) < 1e-6 * radius;
}

// Whether its turn leaves its shape where it is.
static bool only_spins(const SceneObstacle *obstacle) {
    if (obstacle->motion.parent && motion_turns(obstacle->motion.parent))
        return false;
    if (obstacle->kind == OBSTACLE_PLANE)
        return norm(cross(obstacle->motion.axis, obstacle->normal)) < 1e-9;
    return (obstacle->kind == OBSTACLE_SPHERE || obstacle->kind == OBSTACLE_CAPSULE) &&
           is_on_axis(&obstacle->motion, obstacle->ends[0], obstacle->radius) &&
           is_on_axis(&obstacle->motion, obstacle->ends[1], obstacle->radius);
}

static bool meets_a_body(const Scene *scene, int collider) {
    for (int b = 0; b < scene->body_count; b++)
        if (scene_joins(scene, b, collider))
            return true;
    return false;
}

const char *crooked_course(const Model *model, Span span) {
    const Scene *scene = model->scene;
    double leeway = INFINITY;
    for (int b = 0; b < scene->body_count; b++)
        leeway = fmin(leeway, model->bodies[b].edge_length);
    for (int o = 0; o < scene->obstacle_count; o++)
        if (scene->obstacles[o].motion.given && meets_a_body(scene, scene->body_count + o) &&
            is_crooked(&scene->obstacles[o].motion, span, leeway, only_spins(&scene->obstacles[o])))
            return "an obstacle's motion curved too much to be swept";
    for (const SceneConstraint *c = scene->constraints;
         c < scene->constraints + scene->constraint_count; c++)
        if (c->motion.given && c->until > span.from && is_crooked(&c->motion, span, leeway, false))
            return "a constraint's motion curved too much to be swept";
    return NULL;
}
