#include "model/tracking/tracker.h"

#include "base/symmetric.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"

// A patch that is so far from the guide, in sizes of its body, is worth a warning.
static const double NOTICEABLE_GAP = 1e-3;

Tracker *tracker_create(Model *model, const Body *body) {
    Scope *scope = model->scope;
    const SceneTrack *given = &body->scene->track;
    Tracker *tracker = NEW(scope, Tracker, 1);
    *tracker = (Tracker){model, body, patchwork_create(model, body), .mobile_since = NAN};
    const Index count = tracker->patchwork.count;
    tracker->guide =
        guide_create(model, body, &given->guide, &tracker->patchwork.selected, GUIDE_OF_SHAPE);
    tracker->samples = NEW(scope, Vec3, tracker->patchwork.selected.count);
    tracker->means = NEW(scope, Vec3, count);
    tracker->now = NEW(scope, PatchState, count);
    tracker->past = NEW(scope, PatchState, count);
    tracker->settled = NEW(scope, PatchState, count);
    tracker->steps = NEW(scope, PatchStep, count);
    tracker->mobilities = NEW(scope, Mobility, count);
    guide_require_until(tracker->guide, fmin(given->until, last_stage(model->scene)->end));
    return tracker;
}

static void find_mobilities(Tracker *tracker) {
    const Model *model = tracker->model;
    const Patchwork *patchwork = &tracker->patchwork;
    if (tracker->mobile_since == model->constraints->since)
        return;
    tracker->mobile_since = model->constraints->since;
    Scope *scratch = scope_open(model->scope);
    Mat3 *sums = NEW(scratch, Mat3, patchwork->count);
    for (Index p = 0; p < patchwork->count; p++)
        EACH_MEMBER (member, patchwork, p)
            sums[p] = add_scaled_matrix(sums[p],
                                        member->weight * member->weight / model->mass[member->node],
                                        node_freedom(tracker->model, member->node));
    team_sum(model->team, (double *)sums, 9 * patchwork->count);
    for (Index p = 0; p < patchwork->count; p++)
        tracker->mobilities[p] =
            (Mobility){symmetric_power(sums[p], -1), symmetric_power(sums[p], 0)};
    scope_close(scratch);
}

static void sample_guide(Tracker *tracker, double time) {
    find_mobilities(tracker);
    guide_sample(tracker->guide, time, tracker->samples);
    patch_means(&tracker->patchwork, tracker->samples, false, tracker->means);
    for (Index p = 0; p < tracker->patchwork.count; p++)
        tracker->now[p].guide = tracker->means[p];
}

Vec3 *tracker_errors(const Tracker *tracker, const Vec3 *u) {
    Vec3 *errors = tracker->means;
    patch_means(&tracker->patchwork, u, true, errors);
    for (Index p = 0; p < tracker->patchwork.count; p++)
        errors[p] = apply(tracker->mobilities[p].freedom,
                          sub(errors[p], add(tracker->now[p].guide, tracker->now[p].lag)));
    return errors;
}

// A patch that is capped, or all with `all_lag`, takes where it is for its target. Gives the one of
// those with the widest gap, or one that constraints hold off; or −1 if none is noticeable.
static Index note_gaps(Tracker *tracker, const Vec3 *u, bool all_lag) {
    patch_means(&tracker->patchwork, u, true, tracker->means);
    double widest = NOTICEABLE_GAP * bounds_diagonal(tracker->body->bounds);
    Index worst = -1;
    for (Index p = 0; p < tracker->patchwork.count; p++) {
        PatchState *state = &tracker->now[p];
        const Vec3 offset = sub(tracker->means[p], state->guide);
        const Vec3 free = apply(tracker->mobilities[p].freedom, offset);
        const bool lags = state->is_capped != 0 || all_lag;
        state->gap = norm(offset);
        state->lag = lags ? free : state->lag;
        const double fresh = lags ? state->gap : norm(sub(offset, free));
        worst = fresh > widest ? p : worst;
        widest = fmax(widest, fresh);
    }
    return worst;
}

bool tracker_has_other_guide(Tracker *tracker, Span span, double slack) {
    if (!is_tracked_at(tracker->model, tracker->body, span.to))
        return false;
    sample_guide(tracker, span.from);
    bool differs = false;
    for (Index p = 0; p < tracker->patchwork.count; p++)
        differs |= norm(sub(tracker->now[p].guide, tracker->past[p].guide)) > slack;
    return differs;
}

void tracker_start(Tracker *tracker, const Point *point, double time) {
    const Model *model = tracker->model;
    for (Index p = 0; p < tracker->patchwork.count; p++)
        tracker->now[p] = (PatchState){0};
    sample_guide(tracker, time);
    const Index worst = note_gaps(tracker, point->u, true);
    if (worst >= 0 && point->v)
        warn(model->scope,
             "%s: body '%s' is up to %.3g from its guide at t = %g, and has to catch up%s",
             place_text(model->scope, tracker->body->scene->track.place),
             tracker->body->scene->name, tracker->now[worst].gap, time,
             time == 0 ? "; give it the guide's `initial` displacement" : "");
    if (point->v)
        patch_means(&tracker->patchwork, point->v, true, tracker->means);
    for (Index p = 0; point->v && p < tracker->patchwork.count; p++)
        tracker->now[p].speed = tracker->means[p];
}

void tracker_arrive(Tracker *tracker, const Vec3 *u) {
    const Index worst = note_gaps(tracker, u, false);
    if (worst < 0 || tracker->has_warned)
        return;
    tracker->has_warned = true;
    const char *name = tracker->body->scene->name;
    const Vec3 at = tracker->patchwork.measures[worst].center;
    const PatchState *state = &tracker->now[worst];
    Scope *scope = tracker->model->scope;
    const char *cause =
        state->is_capped == 0
            ? "constraints hold it there"
            : scope_format(scope,
                           "the force of tracking is capped%s (there at a `max_traction` of %.2g)",
                           state->is_touched != 0 ? ", so that contact wins" : "",
                           tracker_cap(tracker, worst) / tracker->patchwork.measures[worst].area);
    warn(scope,
         "body '%s' leaves its guide at t = %g, near rest position (%.3g, %.3g, %.3g): %s; the "
         "history's %s.guide_gap tells by how much",
         name, tracker->time, at.x, at.y, at.z, cause, name);
}

// The most that the guide has stretched the way from each patch to a neighbour.
static const double *guide_stretches(Scope *scope, const Tracker *tracker) {
    const Patchwork *patchwork = &tracker->patchwork;
    double *stretches = NEW(scope, double, patchwork->count);
    for (Index k = 0; k < patchwork->border_count; k++) {
        const Index p = patchwork->borders[k].key, q = patchwork->borders[k].value;
        const Vec3 rest = sub(patchwork->measures[p].center, patchwork->measures[q].center);
        const Vec3 now = add(rest, sub(tracker->now[p].guide, tracker->now[q].guide));
        const double stretch =
            (norm(now) - norm(rest)) / fmax(norm(rest), sqrt(patchwork->measures[p].area) / 2);
        stretches[p] = fmax(stretches[p], stretch);
        stretches[q] = fmax(stretches[q], stretch);
    }
    return stretches;
}

static const double *sum_loads(Scope *scope, const Tracker *tracker) {
    const Patchwork *patchwork = &tracker->patchwork;
    double *loads = NEW(scope, double, patchwork->count);
    for (Index p = 0; p < patchwork->count; p++)
        EACH_MEMBER (member, patchwork, p)
            loads[p] += norm(tracker->model->loads->force[member->node]);
    team_sum(tracker->model->team, loads, patchwork->count);
    return loads;
}

// Either cap is ample for the loads, and for the guide's own acceleration and stretch. The firm one
// could double a patch's length too. The gentle one could add 3 %, and less once more patches are
// held back than make one row, since their pulls add up.
static void choose_caps(const Tracker *tracker) {
    const Patchwork *patchwork = &tracker->patchwork;
    const double traction = tracker->body->scene->track.max_traction;
    Scope *scratch = scope_open(tracker->model->scope);
    const double *stretches = guide_stretches(scratch, tracker),
                 *loads = sum_loads(scratch, tracker);
    double capped = 1;
    for (Index p = 0; p < patchwork->count; p++)
        capped += tracker->past[p].is_capped;
    for (Index p = 0; p < patchwork->count; p++) {
        const PatchMeasures *patch = &patchwork->measures[p];
        const double doubling = patch->stiffness / 2 * sqrt(patch->area);
        const double moving = patch->mass * tracker->now[p].acceleration + loads[p];
        const double stretching = 4 * stretches[p] * doubling;
        PatchStep *step = &tracker->steps[p];
        step->gentle =
            3 * moving + stretching + 0.03 * doubling * fmin(sqrt(patchwork->count) / capped, 1);
        step->firm = 10 * moving + stretching + doubling;
        if (traction > 0)
            step->gentle = step->firm = traction * patch->area;
    }
    scope_close(scratch);
}

// A patch that is free again returns at a speed that a twentieth of its cap can brake in time.
static Vec3 lessen_lag(const Tracker *tracker, Index p, double duration) {
    const Vec3 lag = tracker->now[p].lag;
    const double braking = 0.05 * tracker->steps[p].gentle / tracker->patchwork.measures[p].mass;
    const double way = duration * sqrt(2 * braking * norm(lag));
    return scale(duration > 0 && way < norm(lag) ? 1 - way / norm(lag) : 0, lag);
}

// An integrator carries a jolt on for some steps, so the acceleration fades and does not drop.
void tracker_aim(Tracker *tracker, double time, double duration) {
    const Index count = tracker->patchwork.count;
    PatchState *now = tracker->now;
    const PatchState *past = tracker->past;
    tracker->time = time;
    tracker->is_active = is_tracked_at(tracker->model, tracker->body, time);
    for (Index p = 0; p < count; p++)
        now[p] = tracker->is_active ? past[p] : (PatchState){0};
    if (!tracker->is_active)
        return;
    sample_guide(tracker, time);
    const double rate = duration > 0 ? 1 / duration : 0;
    double acceleration = past[0].acceleration / 2;
    for (Index p = 0; p < count; p++) {
        now[p].speed = scale(rate, sub(now[p].guide, past[p].guide));
        acceleration = fmax(acceleration, rate * norm(sub(now[p].speed, past[p].speed)));
    }
    for (Index p = 0; p < count; p++)
        now[p].acceleration = acceleration;
    choose_caps(tracker);
    for (Index p = 0; p < count; p++)
        now[p].lag = lessen_lag(tracker, p, duration);
}

void tracker_kick(const Tracker *tracker, const Vec3 *impulses, double factor, Vec3 *field) {
    const Patchwork *patchwork = &tracker->patchwork;
    for (Index p = 0; p < patchwork->count; p++)
        EACH_MEMBER (member, patchwork, p)
            field[member->node] = add_scaled(
                field[member->node], factor * member->weight / tracker->model->mass[member->node],
                apply(node_freedom(tracker->model, member->node), impulses[p]));
}
