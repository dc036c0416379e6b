// An augmented Lagrangian with a cap. For a patch whose mean misses its target by c, and whose
// multiplier was λ in the last step, let z = c + λ/k. Its energy is Huber's: k|z|²/2 up to |z| = δ,
// where the force kδ is the cap, and growing linearly beyond. So below the cap |c| ≤ 2δ, and c = 0
// under a steady force.
//
// Past the cap the true Hessian is singular along z, and Newton's method would leap across the
// narrow band. So it has that of the primal-dual method of Chan, Golub and Mulet 1999, with an
// estimate w of the force over the cap that follows the linearised equations.
#include "model/tracking/tracking.h"

#include <string.h>

// δ, in sizes of the body.
static const double SLACK = 2e-5;

static double slack_of(const Tracker *tracker) {
    return SLACK * bounds_diagonal(tracker->body->bounds);
}

static Vec3 within(double radius, Vec3 a) {
    return norm(a) > radius ? scale(radius / norm(a), a) : a;
}

// z/δ of each patch, which lasts until the next call.
static const Vec3 *find_excesses(const Tracker *tracker, const Vec3 *u) {
    Vec3 *excesses = tracker_errors(tracker, u);
    for (Index p = 0; p < tracker->patchwork.count; p++)
        excesses[p] =
            add_scaled(within(1, scale(1 / tracker_cap(tracker, p), tracker->past[p].pull)),
                       1 / slack_of(tracker), excesses[p]);
    return excesses;
}

static void spread(const Tracker *tracker, Index p, Vec3 pull, Vec3 *gradient) {
    EACH_MEMBER (member, &tracker->patchwork, p)
        gradient[member->node] = add_scaled(gradient[member->node], member->weight, pull);
}

// The z/δ at which the force stops growing. A few solves could not find their way back from beyond
// that, so with `newton_steps` a patch that was within its cap has none for one step.
static double reach_of(const Tracker *tracker, Index p) {
    return tracker->model->scene->solver.newton_steps > 0 && tracker->past[p].is_capped == 0
               ? INFINITY
               : 1;
}

// Between steps it keeps its last force, and stores no energy.
static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Tracker *tracker = self;
    const Index count = tracker->patchwork.count;
    if (!tracker->is_solving) {
        for (Index p = 0; p < count && !tracker->model->is_explicit; p++)
            spread(tracker, p, tracker->past[p].pull, gradient);
        return 0;
    }
    const Vec3 *excesses = find_excesses(tracker, point->u);
    double energy = 0;
    for (Index p = 0; p < count; p++) {
        const double cap = tracker_cap(tracker, p), excess = norm(excesses[p]);
        spread(tracker, p, scale(cap, within(reach_of(tracker, p), excesses[p])), gradient);
        energy += cap * (excess > reach_of(tracker, p) ? excess - 0.5 : excess * excess / 2);
    }
    return tracker->model->team->rank == 0 ? energy * slack_of(tracker) : 0;
}

// Of the force over the cap, by z/δ.
static Mat3 slope_at(Vec3 excess, Vec3 dual) {
    const double size = norm(excess);
    if (size <= 1)
        return diagonal(1);
    const Vec3 half = scale(-0.5 / (size * size), excess);
    return add_outer(add_outer(diagonal(1 / size), dual, half), half, dual);
}

static void linearize(const Tracker *tracker, const Vec3 *u, bool has_moved) {
    const Vec3 *excesses = find_excesses(tracker, u);
    for (Index p = 0; p < tracker->patchwork.count; p++) {
        PatchStep *step = &tracker->steps[p];
        const double cap = tracker_cap(tracker, p);
        const Vec3 foreseen = add(within(1, step->excess), apply(slope_at(step->excess, step->dual),
                                                                 sub(excesses[p], step->excess)));
        step->dual = within(1, has_moved ? foreseen : scale(1 / cap, tracker->past[p].pull));
        step->excess = excesses[p];
        const bool is_linear = isinf(reach_of(tracker, p));
        step->stiffness =
            add_scaled_matrix(diagonal(0), cap / slack_of(tracker),
                              is_linear ? diagonal(1) : slope_at(step->excess, step->dual));
        const bool has_overshot = tracker->model->scene->solver.newton_steps > 0 && !is_linear &&
                                  dot(step->excess, tracker->past[p].pull) < 0;
        tracker->now[p].is_capped = norm(step->excess) > 1 && !has_overshot;
    }
}

static void copy_states(const Tracker *tracker, const PatchState *from, PatchState *to) {
    memcpy(to, from, (size_t)tracker->patchwork.count * sizeof *to);
}

static void start(void *self, const Point *point, double time) {
    Tracker *tracker = self;
    tracker_start(tracker, point, time);
    copy_states(tracker, tracker->now, tracker->past);
    copy_states(tracker, tracker->now, tracker->settled);
}

static void begin_step(void *self, const Point *point, Span span) {
    Tracker *tracker = self;
    if (!tracker->has_stepped && tracker_has_other_guide(tracker, span, slack_of(tracker)))
        start(self, point, span.from);
    tracker->has_stepped = true;
    if (tracker->model->is_explicit)
        return;
    tracker_aim(tracker, span.to, point->v ? span.to - span.from : 0);
    team_agree(tracker->model->team, tracker->model->scope);
    tracker->is_solving = tracker->is_active;
    tracker->has_revised = false;
    for (Index p = 0; p < tracker->patchwork.count; p++)
        tracker->steps[p].stiffness = diagonal(tracker_cap(tracker, p) / slack_of(tracker));
}

static bool is_touched(const Tracker *tracker) {
    return tracker->model->is_touched[tracker->body - tracker->model->bodies];
}

// A touch lowers the caps for the rest of its step, and for the start of the next.
static Verdict revise(void *self, const Vec3 *u, double share) {
    (void)share;
    Tracker *tracker = self;
    if (!tracker->is_solving)
        return (Verdict){.share = 1};
    const bool is_new_touch = is_touched(tracker) && tracker->now[0].is_touched == 0;
    for (Index p = 0; p < tracker->patchwork.count && is_new_touch; p++)
        tracker->now[p].is_touched = true;
    linearize(tracker, u, tracker->has_revised && !is_new_touch);
    tracker->has_revised = true;
    return (Verdict){.has_changed = is_new_touch, .share = 1};
}

static void commit(void *self, const Vec3 *u) {
    Tracker *tracker = self;
    for (Index p = 0; p < tracker->patchwork.count; p++)
        tracker->now[p].pull = scale(tracker->is_solving * tracker_cap(tracker, p),
                                     within(1, tracker->steps[p].excess));
    if (tracker->is_active)
        tracker_arrive(tracker, u);
    for (Index p = 0; p < tracker->patchwork.count; p++)
        tracker->now[p].is_touched = is_touched(tracker);
    copy_states(tracker, tracker->now, tracker->past);
    tracker->is_solving = false;
}

static void settle(void *self) {
    const Tracker *tracker = self;
    copy_states(tracker, tracker->past, tracker->settled);
}

// A checkpoint's rows come to rank 0.
static void rewind_to_settled(void *self) {
    Tracker *tracker = self;
    MPI_Bcast(tracker->settled, tracker->patchwork.count * PATCH_STATE_SIZE, MPI_DOUBLE, 0,
              tracker->model->team->comm);
    copy_states(tracker, tracker->settled, tracker->past);
    tracker->is_solving = false;
}

static const Stepping stepping = {start,  begin_step,       revise, .commit = commit,
                                  settle, rewind_to_settled};
static const TermType tracking_term = {add_gradient, .stepping = &stepping};

static void keep_patches(Model *model, Tracker *tracker) {
    Scope *scope = model->scope;
    const Index count = tracker->patchwork.count;
    const Slab slab = slab_of_first_rank(scope, model->team, model->team->rank == 0 ? count : 0);
    keep_rows(model->registry, scope_format(scope, "bodies/%s/patches", tracker->body->scene->name),
              COPY(scope, &slab, 1), (RowShape){NUMBER_DOUBLE, {PATCH_STATE_SIZE}},
              tracker->settled);
}

// Finds now a NaN that would end the run half-way.
static void rehearse_guide(const Tracker *tracker) {
    enum { SAMPLES = 64 };
    const SceneTrack *given = &tracker->body->scene->track;
    const double end = fmin(given->until, last_stage(tracker->model->scene)->end);
    for (int k = 0; k <= SAMPLES && !given->guide.film.path; k++) {
        guide_sample(tracker->guide, end * k / SAMPLES, tracker->samples);
        team_agree(tracker->model->team, tracker->model->scope);
    }
}

void add_tracking(Model *model) {
    EACH_BODY (model, body) {
        if (!body->scene->track.guide.given)
            continue;
        Tracker *tracker = tracker_create(model, body);
        tracker->next = model->trackers;
        model->trackers = tracker;
        rehearse_guide(tracker);
        keep_patches(model, tracker);
        model_add_elastic_term(model, &tracking_term, tracker, body);
    }
}

Tracker *tracker_of(const Model *model, const Body *body) {
    EACH_TRACKER (model, tracker)
        if (tracker->body == body)
            return tracker;
    return NULL;
}

void tracking_add_product(const Model *model, double factor, const Vec3 *x, Vec3 *y) {
    EACH_TRACKER (model, tracker) {
        if (!tracker->is_solving)
            continue;
        patch_means(&tracker->patchwork, x, true, tracker->means);
        for (Index p = 0; p < tracker->patchwork.count; p++) {
            const Vec3 way = apply(tracker->mobilities[p].freedom, tracker->means[p]);
            spread(tracker, p, scale(factor, apply(tracker->steps[p].stiffness, way)), y);
        }
    }
}

void tracking_add_stiffness(const Model *model, double *stiffness) {
    EACH_TRACKER (model, tracker)
        for (Index p = 0; tracker->is_solving && p < tracker->patchwork.count; p++)
            EACH_MEMBER (member, &tracker->patchwork, p)
                stiffness[member->node] +=
                    member->weight * matrix_trace(tracker->steps[p].stiffness) / 3;
}

// Gives the means that are not capped their targets' velocity, times `share`.
static void impose_rate(const Tracker *tracker, double h, double share, Vec3 *field) {
    Vec3 *impulses = tracker->means;
    patch_means(&tracker->patchwork, field, true, impulses);
    for (Index p = 0; p < tracker->patchwork.count; p++) {
        const PatchState *now = &tracker->now[p];
        const Vec3 speed = add_scaled(now->speed, 1 / h, sub(now->lag, tracker->past[p].lag));
        impulses[p] = scale(now->is_capped == 0, apply(tracker->mobilities[p].mass,
                                                       sub(scale(share, speed), impulses[p])));
    }
    tracker_kick(tracker, impulses, 1, field);
}

void tracking_calm(const Model *model, double h, Vec3 *v, Vec3 *a, Vec3 *carried) {
    EACH_TRACKER (model, tracker)
        if (tracker->is_solving) {
            impose_rate(tracker, h, 1, v);
            impose_rate(tracker, h, 0, a);
            impose_rate(tracker, h, 0, carried);
        }
}

void tracking_project(const Model *model, double time, double h, Vec3 *u, Vec3 *const *v) {
    EACH_TRACKER (model, tracker) {
        tracker_aim(tracker, time, h);
        if (!tracker->is_active)
            continue;
        Vec3 *forces = tracker_errors(tracker, u);
        for (Index p = 0; p < tracker->patchwork.count; p++) {
            const Vec3 needed = scale(-1 / (h * h), apply(tracker->mobilities[p].mass, forces[p]));
            tracker->now[p].is_capped = norm(needed) > tracker_cap(tracker, p);
            forces[p] = within(tracker_cap(tracker, p), needed);
        }
        tracker_kick(tracker, forces, h * h, u);
        for (Vec3 *const *velocity = v; *velocity; velocity++)
            tracker_kick(tracker, forces, h, *velocity);
    }
}
