#include "solve/explicit.h"

#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/stepping.h"
#include "solve/leapfrog.h"
#include "solve/stable_step.h"
#include "solve/step_watch.h"

// Between verifications the ranks exchange halos only.
enum { STEPS_BETWEEN_VERIFYING = 64 };

enum { ELASTIC_ENERGY = KICK_SUMS, SUMS };

struct Explicit {
    TimeIntegrator *integrator;
    const SceneStage *announced;
    double h;
    Vec3 *gradient;
    Vec3 *end_velocity; // v + h a, for damping that is right to second order
    Vec3 *start;        // the displacement as the step began, for a strain limit
    State good;         // as last verified

    Index wild_node; // the first on this rank whose force has passed its limit since, or -1
    double wild_time;

    double first_stable; // the stable step when the stage began
    StepWatch watch;
};

static void keep_explicit(Registry *registry, Explicit *explicit) {
    StepWatch *watch = &explicit->watch;
    KEEP(registry, "explicit/first_stable_step", explicit->first_stable);
    KEEP(registry, "explicit/waited", watch->waited);
    KEEP(registry, "explicit/interval", watch->interval);
    KEEP(registry, "explicit/patience", watch->patience);
    KEEP(registry, "explicit/reviewed_strain", watch->reviewed_strain);
    KEEP(registry, "explicit/last_overlap", watch->last.overlap);
    KEEP(registry, "explicit/last_strain", watch->last.strain);
}

Explicit *explicit_create(Scope *scope, TimeIntegrator *integrator) {
    const Model *model = integrator->model;
    Explicit *explicit = NEW(scope, Explicit, 1);
    *explicit = (Explicit){integrator, .gradient = model_field(scope, model),
                           .end_velocity = model->damped ? model_field(scope, model) : NULL,
                           .start = model->provot ? model_field(scope, model) : NULL};
    explicit->good = (State){.u = model_field(scope, model),
                             .v = model_field(scope, model),
                             .a = model_field(scope, model)};
    keep_explicit(model->registry, explicit);
    return explicit;
}

static void copy_motion(const Model *model, const State *from, State *to) {
    to->time = from->time;
    to->step = from->step;
    model_copy_field(model, from->u, to->u);
    model_copy_field(model, from->v, to->v);
    model_copy_field(model, from->a, to->a);
}

// Once for each stage, however often it restarts.
static void announce_step(Explicit *explicit, double stable) {
    const SceneStage *stage = explicit->integrator->stage;
    Scope *scope = explicit->integrator->model->scope;
    if (stage == explicit->announced || (stage->step > 0 && stage->step <= stable))
        return;
    explicit->announced = stage;
    if (stage->step == 0)
        note(scope, "step: %.3g, and shorter if the bodies stiffen", stable);
    else
        warn(scope,
             "%s: the explicit step %g is above the stable step %.3g; "
             "lower it, or use `step: auto`",
             place_text(scope, stage->place), stage->step, stable);
}

void explicit_begin(Explicit *explicit) {
    TimeIntegrator *integrator = explicit->integrator;
    const SceneStage *stage = integrator->stage;
    const double stable = stable_step(integrator->model, integrator->state->u, stage->gamma);
    if (stage->step == 0 && stable == 0)
        fail_solve(integrator->model->scope,
                   "no explicit step is stable at t = %g, as a cell of %s is all but flat; "
                   "use an implicit integrator",
                   integrator->state->time,
                   model_worst_spot(integrator->model, integrator->state->a).text);
    if (stage->step == 0)
        integrator->step_size = stable;
    announce_step(explicit, stable);
    explicit->first_stable = stable;
    explicit->watch = watch_start();
    explicit_resume(explicit);
}

void explicit_resume(Explicit *explicit) {
    explicit->wild_node = -1;
    copy_motion(explicit->integrator->model, explicit->integrator->state, &explicit->good);
}

bool explicit_is_settled(const Explicit *explicit) {
    return explicit->good.step == explicit->integrator->state->step;
}

static bool review_is_due(Explicit *explicit, double *sums) {
    const Model *model = explicit->integrator->model;
    team_sum(model->team, sums, SUMS);
    const double strain = sqrt(fabs(sums[ELASTIC_ENERGY]) / model->energy_scale);
    return watch_step(&explicit->watch, (Sighting){sums[OVERLAP], sums[MAGNITUDE], strain});
}

// Of the automatic ones that are still worth taking. A resumed run may have moved the stage's end.
static double shortest_step(const Explicit *explicit) {
    const SceneStage *stage = explicit->integrator->stage;
    return ldexp(fmin(explicit->first_stable, stage->end - stage->start), -12);
}

// Goes back to the last good state, to fail or to try a shorter automatic step.
static StepResult rewind_to(Explicit *explicit, double step_size) {
    TimeIntegrator *integrator = explicit->integrator;
    copy_motion(integrator->model, &explicit->good, integrator->state);
    constraints_arrive(integrator->model->constraints, integrator->state->time);
    terms_rewind(integrator->model);
    if (integrator->stage->step > 0 || step_size < shortest_step(explicit))
        return STEP_FAILED;
    integrator->step_size = step_size;
    explicit->wild_node = -1;
    watch_review(&explicit->watch, true);
    return STEP_REWOUND;
}

// A step that has turned out unstable is taken again. The step grows only after a long calm, and
// changes only by more than a fiftieth, so that round-off does not change the plan.
static StepResult review_step(Explicit *explicit) {
    TimeIntegrator *integrator = explicit->integrator;
    const Model *model = integrator->model;
    const double stable = stable_step(model, integrator->state->u, integrator->stage->gamma);
    const double change = stable / integrator->step_size;
    const bool calm = watch_review(&explicit->watch, change < 0.98);
    if (stable < fmax(STABILITY_MARGIN * integrator->step_size, shortest_step(explicit))) {
        integrator->trouble =
            (Trouble){"the stable step collapsed", model_worst_spot(model, explicit->gradient),
                      integrator->state->time};
        return rewind_to(explicit, fmax(stable, integrator->step_size / 2));
    }
    if (change < 0.98 || (calm && change > 1.02))
        integrator->step_size = fmin(stable, 2 * integrator->step_size);
    return STEP_TAKEN;
}

static bool has_blown_up(const Explicit *explicit) {
    const Model *model = explicit->integrator->model;
    team_agree(model->team, model->scope);
    double soonest = explicit->wild_node < 0 ? -INFINITY : -explicit->wild_time;
    team_max(model->team, &soonest, 1);
    if (isfinite(soonest))
        explicit->integrator->trouble = (Trouble){
            "the motion blew up",
            model_agree_on_spot(model, explicit->wild_node, explicit->wild_time), -soonest, true};
    return isfinite(soonest);
}

// What a term cannot cope with is most likely the work of an instability.
static StepResult give_up_step(Explicit *explicit, const char *trouble, double time) {
    TimeIntegrator *integrator = explicit->integrator;
    if (!has_blown_up(explicit))
        integrator->trouble =
            (Trouble){trouble, model_worst_spot(integrator->model, explicit->gradient), time};
    return rewind_to(explicit, explicit->h / 2);
}

static StepResult verify(Explicit *explicit, bool review) {
    TimeIntegrator *integrator = explicit->integrator;
    const Model *model = integrator->model;
    if (has_blown_up(explicit))
        return rewind_to(explicit, explicit->h / 2);
    const StepResult result = review ? review_step(explicit) : STEP_TAKEN;
    if (result == STEP_TAKEN) {
        copy_motion(model, integrator->state, &explicit->good);
        terms_settle(model);
    }
    return result;
}

StepResult explicit_step(Explicit *explicit, double time, bool shown) {
    Model *model = explicit->integrator->model;
    State *state = explicit->integrator->state;
    explicit->h = time - state->time;
    model_set_time(model, time, explicit->h);
    terms_begin_step(model, &(Point){state->u, state->v}, (Span){state->time, time});

    if (explicit->start)
        model_copy_field(model, state->u, explicit->start);
    const Leap leap = {model,
                       state,
                       explicit->h,
                       explicit->integrator->stage->gamma,
                       explicit->gradient,
                       explicit->end_velocity};
    leap_drift(&leap);
    constraints_impose_targets(model->constraints, state->u);
    if (explicit->end_velocity)
        constraints_impose_rates(model->constraints, state->u, explicit->end_velocity, NULL);
    if (!integrator_project(explicit->integrator, time, explicit->start, state->u, 0,
                            (Vec3 *[]){state->v, explicit->end_velocity, NULL})) {
        has_blown_up(explicit);
        return rewind_to(explicit, 0);
    }
    const char *trouble = terms_revise(model, state->u, 1).trouble;
    if (trouble)
        return give_up_step(explicit, trouble, time);
    Forces forces = {.conservative = explicit->gradient, .other = explicit->gradient};
    model_forces(model, state->u, explicit->end_velocity, &forces);
    double sums[SUMS] = {[ELASTIC_ENERGY] = forces.energy[ROLE_ELASTIC]};
    leap_kick(&leap, sums);
    constraints_impose_rates(model->constraints, state->u, state->v, state->a);
    terms_commit(model, state->u);
    state_advance(model, state, time);

    if (sums[WILD_NODES] > 0 && explicit->wild_node < 0) {
        explicit->wild_node = model_worst_force(model, explicit->gradient).node;
        explicit->wild_time = time;
    }
    const bool review = explicit->integrator->stage->step == 0 && review_is_due(explicit, sums);
    if (shown || review || state->step - explicit->good.step >= STEPS_BETWEEN_VERIFYING)
        return verify(explicit, review);
    return STEP_TAKEN;
}
