#include "solve/supports.h"

#include "model/clock.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/motion.h"
#include "model/screw.h"
#include "model/tracking/tracker.h"

enum { TRANSLATIONS = 3 };

// Sums over the nodes of one connected part.
typedef struct {
    Screw held[RIGID_MODES]; // of s sᵀ, for the unit force s along each held direction
    Screw load;
    double magnitude; // of the loads
} Part;

// Arms are in units of the body's size.
static Screw screw_of(const Body *body, Vec3 point, Vec3 force) {
    const Vec3 arm = scale(1 / bounds_diagonal(body->bounds), sub(point, body->bounds.min));
    return screw_from(force, cross(arm, force));
}

static double screw_norm(Screw a) {
    double sum = 0;
    for (int i = 0; i < RIGID_MODES; i++)
        sum += a.at[i] * a.at[i];
    return sqrt(sum);
}

static Part *sum_parts(Scope *scope, const Model *model, const Body *body, const Vec3 *pressure) {
    Part *parts = NEW(scope, Part, body->piece.component_total);
    for (Index node = body->first_node; node < body->end_of_points; node++) {
        Part *part = &parts[model_component(model, node)];
        const Vec3 load = sub(model->loads->force[node], pressure[node]);
        screw_add(&part->load, 1, screw_of(body, model->rest[node], load));
        part->magnitude += norm(load);
    }
    for (Index h = 0; h < model->constraints->holds.count; h++) {
        const Hold *hold = &model->constraints->holds.items[h];
        if (model_body(model, hold->node) != body || !is_point(model, hold->node))
            continue;
        Part *part = &parts[model_component(model, hold->node)];
        for (int axis = 0; axis < 3; axis++)
            screw_add_square(part->held, screw_of(body, model->rest[hold->node],
                                                  sub(unit_axis(axis), hold->freedom.row[axis])));
    }
    TEAM_SUM(model->team, parts, body->piece.component_total);
    return parts;
}

static double held_directions(const Part *part) {
    return part->held[0].at[0] + part->held[1].at[1] + part->held[2].at[2];
}

// What the constraints cannot resist of a load, within the first so many motions: Gauss's
// elimination, by the largest pivots, of all that they can.
static Screw beyond_constraints(Part part, Screw load, int motions) {
    const double least = 1e-13 * held_directions(&part);
    for (int round = 0; round < motions; round++) {
        int pivot = 0;
        for (int i = 1; i < motions; i++)
            pivot = part.held[i].at[i] > part.held[pivot].at[pivot] ? i : pivot;
        const Screw row = part.held[pivot];
        if (row.at[pivot] <= least)
            break;
        screw_add(&load, -load.at[pivot] / row.at[pivot], row);
        for (int i = 0; i < motions; i++)
            screw_add(&part.held[i], -row.at[i] / row.at[pivot], row);
    }
    return load;
}

static Vec3 force_beyond_constraints(const Part *part, Vec3 force) {
    return screw_force(beyond_constraints(*part, screw_from(force, vec3(0, 0, 0)), TRANSLATIONS));
}

// What is left of a part's load when the constraints have taken theirs and each plane pushes, but
// never pulls, as it best can: Gauss and Seidel's method, projected.
static Vec3 unresisted_force(Scope *scratch, const Scene *scene, double time, int body,
                             const Part *part) {
    Vec3 left = force_beyond_constraints(part, screw_force(part->load));
    double *pushes = NEW(scratch, double, scene->obstacle_count);
    for (int sweep = 0; sweep < 10000 && norm(left) > 1e-9 * part->magnitude; sweep++)
        for (int o = 0; o < scene->obstacle_count; o++) {
            const SceneObstacle *plane = &scene->obstacles[o];
            const Pose pose = motion_pose(&plane->motion, time);
            const Vec3 normal =
                force_beyond_constraints(part, pose_direction(&pose, plane->normal));
            if (!scene_joins(scene, body, scene->body_count + o) || norm(normal) < 1e-6)
                continue;
            const double more = fmax(-dot(normal, left) / dot(normal, normal), -pushes[o]);
            pushes[o] += more;
            left = add_scaled(left, more, normal);
        }
    return left;
}

// Whether contact may hold a body in a way that only the run can tell: by more than smooth planes.
static bool may_be_caught(const Model *model, int b) {
    const Scene *scene = model->scene;
    for (int other = 0; other < scene->body_count + scene->obstacle_count; other++)
        if (scene_joins(scene, b, other) &&
            (other < scene->body_count
                 ? other != b || model->bodies[b].piece.component_total > 1
                 : scene->obstacles[other - scene->body_count].kind != OBSTACLE_PLANE ||
                       scene_friction(scene, b, other).sticking > 0))
            return true;
    return false;
}

// The end of the message about a part that cannot be held, or NULL if it can.
static const char *find_lack(Scope *scratch, const Model *model, double time, int b,
                             const Part *part) {
    bool touches = false;
    for (int o = 0; o < model->scene->obstacle_count; o++)
        touches |= scene_joins(model->scene, b, model->scene->body_count + o);
    if (held_directions(part) == 0 && !touches)
        return "";
    const double allowed = 1e-6 * part->magnitude;
    const Vec3 left = unresisted_force(scratch, model->scene, time, b, part);
    if (norm(left) > allowed)
        return scope_format(scratch, " against a net load of (%.3g, %.3g, %.3g)", left.x, left.y,
                            left.z);
    const Screw moment = beyond_constraints(*part, part->load, RIGID_MODES);
    if (!touches && body_turns_little(&model->bodies[b]) && screw_norm(moment) > 100 * allowed)
        return " from turning under its loads, which a `linear` solid cannot follow";
    return NULL;
}

static Spot spot_in_part(const Model *model, const Body *body, Index part) {
    Index first = -1;
    for (Index v = body->piece.mesh.vertex_count - 1; v >= 0; v--)
        if (body->piece.component[v] == part && body->node[v] < model->layout->owned)
            first = body->node[v];
    return model_agree_on_spot(model, first, 0);
}

static void check_body(const Model *model, double time, int b, const Vec3 *pressure) {
    const Body *body = &model->bodies[b];
    Scope *scratch = scope_open(model->scope);
    const Part *parts = sum_parts(scratch, model, body, pressure);
    for (Index p = 0; p < body->piece.component_total; p++) {
        const char *lack = find_lack(scratch, model, time, b, &parts[p]);
        if (!lack)
            continue;
        const char *name = body->piece.component_total == 1
                               ? scope_format(scratch, "body '%s'", body->scene->name)
                               : scope_format(scratch, "the separate part of %s",
                                              spot_in_part(model, body, p).text);
        fail_input(scratch, body->scene->place,
                   "no constraint or contact can hold %s in a static stage%s; add a constraint, or "
                   "use a dynamic integrator",
                   name, lack);
    }
    scope_close(scratch);
}

void check_supports(Model *model, const SceneStage *stage) {
    Scope *scratch = scope_open(model->scope);
    constraints_activate(model->constraints, stage->end - 2 * instant_at(model->scene, stage->end));
    model_set_time(model, stage->end, 0);
    team_agree(model->team, scratch);
    Forces at_rest = {.conservative = model_field(scratch, model),
                      .other = model_field(scratch, model)};
    model_forces(model, model_field(scratch, model), NULL, &at_rest);
    for (int b = 0; b < model->scene->body_count; b++)
        if (!is_tracked_at(model, &model->bodies[b], stage->end) &&
            (model->scene->constraint_count + model->scene->obstacle_count == 0 ||
             !(may_be_caught(model, b) || scene_ties(model->scene, b, model->constraints->since))))
            check_body(model, stage->end, b, at_rest.other);
    scope_close(scratch);
}
