#include "model/constraints/constraints.h"

#include "model/constraints/fastenings.h"
#include "model/motion.h"
#include "model/reduced/reduced.h"
#include "model/rigid/holds.h"

// Directions closer to the held ones than this angle count as held already.
static const double LEAST_ANGLE = 1e-6;

static void keep_turn(const Model *model, const SceneConstraint *given, Turn *turn) {
    const char *name = scope_format(model->scope, "constraints/%s/turned", given->name);
    KEEP(model->registry, name, turn->radians);
    for (int i = 0; i < 3; i++)
        KEEP(model->registry, scope_format(model->scope, "%s_about_%c", name, 'x' + i),
             turn->axis.at[i]);
}

Constraints *constraints_create(Model *model) {
    Scope *scope = model->scope;
    const Scene *scene = model->scene;
    Constraints *constraints = NEW(scope, Constraints, 1);
    *constraints = (Constraints){model,
                                 NEW(scope, Patch, scene->constraint_count),
                                 NEW(scope, double, scene->constraint_count),
                                 NEW(scope, Clamp, scene->constraint_count),
                                 NEW(scope, Fastening, scene->constraint_count),
                                 NEW(scope, Lead *, scene->constraint_count)};
    for (int c = 0; c < scene->constraint_count; c++) {
        const SceneConstraint *given = &scene->constraints[c];
        constraints->selected[c] =
            select_nodes(scope, model, &model->bodies[given->body], &given->where,
                         scope_format(scope, "constraint '%s'", given->name));
        constraints->vertex_totals[c] = constraints->selected[c].count;
        constraints->clamps[c] = clamp_create(model, given, &constraints->selected[c]);
        constraints->fastenings[c] = fastening_create(model, given, &constraints->selected[c]);
        if (given->follow.given)
            constraints->leads[c] = lead_create(model, given, &constraints->selected[c]);
        if (given->clamps && motion_turns(&given->motion))
            keep_turn(model, given, &constraints->clamps[c].turned);
    }
    team_sum(model->team, constraints->vertex_totals, scene->constraint_count);
    constraints_activate(constraints, 0);
    return constraints;
}

// One step of Gram and Schmidt's method, which keeps the dual basis too.
static bool hold_along(Hold *hold, int constraint, Vec3 direction) {
    const Vec3 fresh = apply(hold->freedom, direction);
    if (hold->count == 3 || norm(fresh) < LEAST_ANGLE)
        return false;
    const Vec3 dual = scale(1 / dot(fresh, fresh), fresh);
    for (int k = 0; k < hold->count; k++)
        hold->dual[k] = add_scaled(hold->dual[k], -dot(hold->dual[k], direction), dual);
    hold->constraint[hold->count] = constraint;
    hold->direction[hold->count] = direction;
    hold->dual[hold->count++] = dual;
    hold->freedom =
        hold->count == 3 ? diagonal(0) : add_outer(hold->freedom, scale(-1, fresh), dual);
    return true;
}

static void add_hold(Constraints *constraints, int c, Index node, Vec3 direction,
                     Index *holds_up_to) {
    const Model *model = constraints->model;
    const SceneConstraint *given = &model->scene->constraints[c];
    if (!holds_up_to[node]) {
        const VectorExpression *start = &model->scene->bodies[given->body].initial.displacement;
        *APPEND(constraints->active, constraints->holds) = (Hold){
            node, .freedom = diagonal(1), .start = vector_value(start, model->rest[node], 0)};
        holds_up_to[node] = constraints->holds.count;
    }
    Hold *hold = &constraints->holds.items[holds_up_to[node] - 1];
    hold->moves |= constraint_moves(given);
    if (!hold_along(hold, c, direction))
        *APPEND(constraints->active, constraints->repeats) =
            (Repeat){holds_up_to[node] - 1, c, direction};
}

static void add_holds(Constraints *constraints, int c, Index *holds_up_to) {
    const SceneConstraint *given = &constraints->model->scene->constraints[c];
    const Patch *selected = &constraints->selected[c];
    for (Index k = 0; k < selected->count; k++)
        for (int d = 0; d < given->direction_count; d++)
            add_hold(constraints, c, selected->nodes[k], given->directions[d], holds_up_to);
    const Clamp *clamp = &constraints->clamps[c];
    for (Index k = 0; k < clamp->slopes.count; k++)
        add_hold(constraints, c, clamp->slopes.items[k].node,
                 unit_axis(clamp->slopes.items[k].place), holds_up_to);
}

// Some vertices only follow a frame, and some frames stay at rest.
static void hold_followers(const Constraints *constraints) {
    static const Mat3 none = {0};
    const Model *model = constraints->model;
    for (Index node = 0; model->part_total > 0 && node < model->layout->count; node++)
        if (is_follower(model, node) || is_held_mass(model, node))
            constraints->freedom[node] = &none;
}

// The matrix needs the ghosts' projectors too. I − P travels, row by row, as it is zero where free.
static void share_freedom(Constraints *constraints, Scope *scratch) {
    const Layout *layout = constraints->model->layout;
    const Mat3 **freedom = constraints->freedom =
        NEW(constraints->active, const Mat3 *, layout->count);
    Mat3 *ghosts = NEW(constraints->active, Mat3, layout->count - layout->owned);
    Vec3 *held = model_field(scratch, constraints->model);
    for (int i = 0; i < 3; i++) {
        for (Index h = 0; h < constraints->holds.count; h++) {
            const Hold *hold = &constraints->holds.items[h];
            freedom[hold->node] = &hold->freedom;
            held[hold->node] = sub(unit_axis(i), hold->freedom.row[i]);
        }
        layout_share(layout, held);
        for (Index node = layout->owned; node < layout->count; node++) {
            ghosts[node - layout->owned].row[i] = sub(unit_axis(i), held[node]);
            if (held[node].at[i] != 0)
                freedom[node] = &ghosts[node - layout->owned];
        }
    }
}

void constraints_adopt(Constraints *constraints, Hold *holds, Index count) {
    constraints->holds.items = holds;
    constraints->holds.count = count;
    share_freedom(constraints, constraints->active);
}

// The displacement that a constraint asks of a node, of which only its own directions count.
static Vec3 asked_for(const Constraints *constraints, const Hold *hold, int constraint,
                      double time) {
    const Model *model = constraints->model;
    const SceneConstraint *given = &model->scene->constraints[constraint];
    if (!is_point(model, hold->node))
        return clamp_target(model, given, &constraints->clamps[constraint], hold->node,
                            constraints->u ? constraints->u[hold->node] : vec3(0, 0, 0), time);
    const Vec3 rest = model->rest[hold->node];
    if (given->has_displacement)
        return vector_value(&given->displacement, rest, time);
    const Lead *lead = constraints->leads[constraint];
    const Vec3 start = lead ? lead_displacement(lead, hold->node, time) : hold->start;
    if (!given->motion.given)
        return start;
    const Pose pose = motion_pose(&given->motion, time);
    return add(start, pose_displacement(&pose, add(rest, start)));
}

static Vec3 target_at(const Constraints *constraints, const Hold *hold, double time) {
    const Model *model = constraints->model;
    Vec3 target = vec3(0, 0, 0), asked = target;
    for (int k = 0; k < hold->count; k++) {
        if (k == 0 || hold->constraint[k] != hold->constraint[k - 1])
            asked = asked_for(constraints, hold, hold->constraint[k], time);
        const SceneConstraint *given = &model->scene->constraints[hold->constraint[k]];
        if (!is_finite(asked) && is_finite(hold->start))
            complain(model->scope, model_node_id(model, hold->node), given->place,
                     "constraint '%s' is not a finite number at t = %g for %s", given->name, time,
                     model_spot(model, hold->node).text);
        target = add_scaled(target, dot(hold->direction[k], asked), hold->dual[k]);
    }
    return target;
}

static void check_repeat(const Constraints *constraints, const Repeat *repeat, double time) {
    const Model *model = constraints->model;
    const Hold *hold = &constraints->holds.items[repeat->hold];
    const Vec3 asked = asked_for(constraints, hold, repeat->constraint, time);
    const double wanted = dot(repeat->direction, asked),
                 held = dot(repeat->direction, hold->target);
    const double allowed = 1e-9 * (norm(asked) + norm(hold->target)) +
                           1e-13 * bounds_diagonal(model_body(model, hold->node)->bounds);
    if (fabs(wanted - held) <= allowed || !is_finite(hold->target))
        return;
    int rival = 0;
    for (int k = 1; k < hold->count; k++)
        if (fabs(dot(hold->dual[k], repeat->direction)) >
            fabs(dot(hold->dual[rival], repeat->direction)))
            rival = k;
    const SceneConstraint *all = model->scene->constraints, *later = &all[repeat->constraint];
    const Vec3 d = repeat->direction;
    complain(model->scope, model_node_id(model, hold->node), later->place,
             "constraints '%s' and '%s' disagree at t = %g on %s: they move it by %g and by %g "
             "along (%g, %g, %g); take it out of one `where`",
             all[hold->constraint[rival]].name, later->name, time,
             model_spot(model, hold->node).text, held, wanted, d.x, d.y, d.z);
}

static void set_hinges(const Constraints *constraints, double time, bool only_turning) {
    const Scene *scene = constraints->model->scene;
    for (int c = 0; c < scene->constraint_count; c++)
        if (constraints->clamps[c].hinges &&
            (!only_turning || motion_turns(&scene->constraints[c].motion)))
            held_hinges_set(constraints->clamps[c].hinges, time,
                            constraint_is_active(constraints, c));
}

static void sample_leads(const Constraints *constraints, RateStencil stencil) {
    for (int c = 0; c < constraints->model->scene->constraint_count; c++)
        if (constraints->leads[c] && constraint_is_active(constraints, c))
            lead_sample(constraints->leads[c], &stencil);
}

void constraints_activate(Constraints *constraints, double time) {
    const Model *model = constraints->model;
    if (constraints->active)
        scope_close(constraints->active);
    *constraints = (Constraints){model,
                                 constraints->selected,
                                 constraints->vertex_totals,
                                 constraints->clamps,
                                 constraints->fastenings,
                                 constraints->leads,
                                 constraints->u,
                                 scope_open(model->scope),
                                 time};
    Scope *scratch = scope_open(model->scope);
    Index *holds_up_to = NEW(scratch, Index, model->layout->owned);
    for (int c = 0; c < model->scene->constraint_count; c++)
        if (constraint_is_active(constraints, c))
            add_holds(constraints, c, holds_up_to);
    share_freedom(constraints, scratch);
    hold_followers(constraints);
    fastenings_activate(constraints, scratch);
    scope_close(scratch);

    set_hinges(constraints, time, false);
    sample_leads(constraints, rate_stencil(time, 0));
    for (Index h = 0; h < constraints->holds.count; h++)
        constraints->holds.items[h].target =
            target_at(constraints, &constraints->holds.items[h], time);
    for (Index r = 0; r < constraints->repeats.count; r++)
        check_repeat(constraints, &constraints->repeats.items[r], time);
    rigid_holds_activate(constraints);
}

static void move_hold(const Constraints *constraints, Hold *hold, const RateStencil *stencil) {
    hold->target = target_at(constraints, hold, stencil->times[0]);
    hold->velocity = hold->acceleration = vec3(0, 0, 0);
    for (int k = 1; k < stencil->count; k++) {
        const Vec3 change = sub(target_at(constraints, hold, stencil->times[k]), hold->target);
        hold->velocity = add_scaled(hold->velocity, stencil->first[k], change);
        hold->acceleration = add_scaled(hold->acceleration, stencil->second[k], change);
    }
}

void constraints_set_time(Constraints *constraints, double time, double duration) {
    Hold *holds = constraints->holds.items;
    const RateStencil stencil = rate_stencil(time, duration);
    set_hinges(constraints, time, true);
    sample_leads(constraints, stencil);
    for (Index h = 0; h < constraints->holds.count; h++)
        if (holds[h].moves)
            move_hold(constraints, &holds[h], &stencil);
    for (Index r = 0; r < constraints->repeats.count; r++)
        if (holds[constraints->repeats.items[r].hold].moves)
            check_repeat(constraints, &constraints->repeats.items[r], time);
    rigid_holds_aim(constraints);
}

void constraints_arrive(Constraints *constraints, double time) {
    const Scene *scene = constraints->model->scene;
    for (int c = 0; c < scene->constraint_count; c++)
        if (scene->constraints[c].clamps)
            constraints->clamps[c].turned =
                pose_turn(motion_pose(&scene->constraints[c].motion, time));
}

void constraints_impose_targets(const Constraints *constraints, Vec3 *u) {
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        u[hold->node] = hold_impose(hold, u[hold->node], hold->target);
    }
    rigids_impose_targets(constraints, u);
}

void constraints_impose_rates(const Constraints *constraints, const Vec3 *u, Vec3 *v, Vec3 *a) {
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        v[hold->node] = hold_impose(hold, v[hold->node], hold->velocity);
        if (a)
            a[hold->node] = hold_impose(hold, a[hold->node], hold->acceleration);
    }
    rigids_impose_rates(constraints, u, v, a);
}

void constraints_keep_free(const Constraints *constraints, Vec3 *field) {
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        field[hold->node] = apply(hold->freedom, field[hold->node]);
    }
}

void constraints_keep_free_at(const Constraints *constraints, const Vec3 *u, Vec3 *field) {
    constraints_keep_free(constraints, field);
    rigids_keep_free(constraints, u, field);
}
