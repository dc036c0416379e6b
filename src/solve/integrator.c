#include "solve/integrator.h"

#include "model/constraints/constraints.h"
#include "model/reduced/reduced.h"
#include "model/shell/provot.h"
#include "model/shell/strain_limit.h"
#include "model/stepping.h"
#include "model/tracking/tracking.h"
#include "solve/acceleration.h"
#include "solve/explicit.h"
#include "solve/implicit.h"
#include "solve/runge_kutta.h"

static bool takes_central_differences(const SceneStage *stage) {
    return stage_is_explicit(stage) && stage->integrator == NEWMARK;
}

static void keep_integrator(Registry *registry, TimeIntegrator *integrator) {
    SceneStage *begun = &integrator->begun;
    keep_number(registry, "integrator/method", NUMBER_INT32, &begun->integrator);
    KEEP(registry, "integrator/beta", begun->beta);
    KEEP(registry, "integrator/gamma", begun->gamma);
    KEEP(registry, "integrator/rho_inf", begun->rho_inf);
    KEEP(registry, "integrator/stage_step", begun->step);
    KEEP(registry, "integrator/stage_start", begun->start);
    KEEP(registry, "integrator/begun_at", integrator->begun_at);
    KEEP(registry, "integrator/step_size", integrator->step_size);
    KEEP(registry, "integrator/newton", integrator->newton_iterations);
    KEEP(registry, "integrator/krylov", integrator->krylov_iterations);
}

TimeIntegrator *integrator_create(Scope *scope, Model *model, State *state) {
    TimeIntegrator *integrator = NEW(scope, TimeIntegrator, 1);
    *integrator = (TimeIntegrator){model, state};
    keep_integrator(model->registry, integrator);
    for (int s = 0; s < model->scene->stage_count; s++) {
        const SceneStage *stage = &model->scene->stages[s];
        if (takes_central_differences(stage) && !integrator->explicit)
            integrator->explicit = explicit_create(scope, integrator);
        if (stage->integrator == RUNGE_KUTTA && !integrator->runge_kutta)
            integrator->runge_kutta = runge_kutta_create(scope, integrator);
        if (!stage_is_explicit(stage) && !integrator->implicit)
            integrator->implicit = implicit_create(scope, integrator);
    }
    return integrator;
}

// Only the first state can be one that the materials forbid: every later one ended a step.
static void refuse_forbidden_start(const Model *model, const Vec3 *imbalance) {
    for (Index node = 0; node < model->layout->owned; node++)
        if (!is_finite(imbalance[node])) {
            const Place initial = model_body(model, node)->scene->initial.place;
            complain(model->scope, model_node_id(model, node), initial,
                     "the start flattens or inverts a cell of %s; lessen `initial`, or let the "
                     "constraints' displacements grow from 0 with t",
                     model_spot(model, node).text);
        }
    team_agree(model->team, model->scope);
}

static void balance_acceleration(const Model *model, State *state, bool moving) {
    Vec3 *imbalance = state->carried;
    if (state->step == 0) {
        refuse_overstretch(model, state->u);
        terms_start(model, &(Point){state->u, moving ? state->v : NULL}, state->time);
    }
    model_clear_field(model, state->a);
    state_imbalance(model, state, moving, imbalance);
    refuse_forbidden_start(model, imbalance);
    for (Index node = 0; moving && node < model->layout->owned; node++)
        state->a[node] = scale(-1 / model->mass[node], imbalance[node]);
    constraints_impose_rates(model->constraints, state->u, state->v, state->a);
    if (moving)
        settle_acceleration(model, imbalance, state->a);
    model_copy_field(model, state->a, state->carried);
}

// A dynamic stage starts with the held nodes on their course. A static one reaches it by its first
// step, and stands still.
static void start_moving(Model *model, State *state, double first_step) {
    model_set_time(model, state->time, -first_step);
    team_agree(model->team, model->scope);
    constraints_impose_targets(model->constraints, state->u);
    constraints_arrive(model->constraints, state->time);
    constraints_impose_rates(model->constraints, state->u, state->v, NULL);
    balance_acceleration(model, state, true);
}

static void stand_still(Model *model, State *state) {
    model_set_time(model, state->time, 0);
    team_agree(model->team, model->scope);
    model_clear_field(model, state->v);
    balance_acceleration(model, state, false);
}

static void enter_stage(TimeIntegrator *integrator, const SceneStage *stage) {
    integrator->stage = stage;
    integrator->model->is_explicit = stage_is_explicit(stage);
    if (integrator->state->step > 0 && stage_is_explicit(&integrator->begun) &&
        !stage_is_explicit(stage))
        allow_present_stretch(integrator->model, integrator->state->u);
}

void integrator_begin(TimeIntegrator *integrator, const SceneStage *stage, double stop) {
    Model *model = integrator->model;
    State *state = integrator->state;
    enter_stage(integrator, stage);
    integrator->step_size = stage->step;
    constraints_activate(model->constraints, state->time);
    const double left = stop - state->time;
    if (stage->integrator == STATIC)
        stand_still(model, state);
    else
        start_moving(model, state, stage->step > 0 ? fmin(stage->step, left) : 1e-4 * left);
    if (stage->integrator == GENERALIZED_ALPHA && stage->rho_inf < 1)
        implicit_note_shocks(integrator->implicit, fmin(stage->step, left));
    if (takes_central_differences(stage))
        explicit_begin(integrator->explicit);
    if (stage->integrator == RUNGE_KUTTA)
        runge_kutta_begin(integrator->runge_kutta);
    integrator->begun = *stage;
    integrator->begun_at = state->time;
}

void integrator_follow_jump(TimeIntegrator *integrator, const bool *has_jumped) {
    const Model *model = integrator->model;
    const State *state = integrator->state;
    if (!stage_is_explicit(integrator->stage))
        refuse_overstretch(model, state->u);
    const bool moving = integrator->stage->integrator != STATIC;
    terms_start(model, &(Point){state->u, moving ? state->v : NULL}, state->time);
    for (int b = 0; integrator->implicit && b < model->scene->body_count; b++)
        if (has_jumped[b] && state->jolted[b] > 0)
            implicit_distrust_contact(integrator->implicit);
}

const Vec3 *integrator_imbalance(Scope *scope, const TimeIntegrator *integrator) {
    Vec3 *imbalance = model_field(scope, integrator->model);
    if (integrator->stage->integrator != STATIC)
        state_imbalance(integrator->model, integrator->state, true, imbalance);
    return imbalance;
}

void integrator_rebalance(Scope *scope, TimeIntegrator *integrator, const Vec3 *before) {
    const Model *model = integrator->model;
    State *state = integrator->state;
    const Vec3 *after = integrator_imbalance(scope, integrator);
    Vec3 *lack = model_field(scope, model), *jump = model_field(scope, model);
    for (Index node = 0; node < model->layout->owned; node++) {
        lack[node] = sub(after[node], before[node]);
        jump[node] = scale(-1 / model->mass[node], lack[node]);
    }
    constraints_keep_free_at(model->constraints, state->u, jump);
    settle_acceleration(model, lack, jump);
    followers_spread(model, state->u, jump);
    for (Index node = 0; node < model->layout->owned; node++) {
        state->a[node] = add(state->a[node], jump[node]);
        state->carried[node] = add(state->carried[node], jump[node]);
    }
    if (takes_central_differences(integrator->stage))
        explicit_resume(integrator->explicit);
}

bool integrator_resume(TimeIntegrator *integrator, const SceneStage *stage) {
    const SceneStage *begun = &integrator->begun;
    enter_stage(integrator, stage);
    constraints_activate(integrator->model->constraints, integrator->begun_at);
    if (takes_central_differences(stage))
        explicit_resume(integrator->explicit);
    terms_rewind(integrator->model);
    integrator_forget(integrator);
    return stage->integrator == begun->integrator && stage->beta == begun->beta &&
           stage->gamma == begun->gamma && stage->rho_inf == begun->rho_inf &&
           stage->step == begun->step && stage->start == begun->start;
}

StepResult integrator_step(TimeIntegrator *integrator, double time, bool shown) {
    phase_begin(integrator->model->phases, PHASE_STEPPING);
    const StepResult result = takes_central_differences(integrator->stage)
                                  ? explicit_step(integrator->explicit, time, shown)
                              : integrator->stage->integrator == RUNGE_KUTTA
                                  ? runge_kutta_step(integrator->runge_kutta, time)
                                  : implicit_step(integrator->implicit, time);
    phase_end(integrator->model->phases, PHASE_STEPPING);
    return result;
}

bool integrator_project(TimeIntegrator *integrator, double time, const Vec3 *start, Vec3 *u,
                        double lead, Vec3 *const *v) {
    const Model *model = integrator->model;
    const double h = time - integrator->state->time;
    tracking_project(model, time, h, u, v);
    if (!model->provot)
        return true;
    Spot spot;
    phase_begin(model->phases, PHASE_FORCES);
    const bool is_kept = provot_correct(model->provot, h, start, u, &spot);
    for (; *v; v++)
        provot_correct_velocity(model->provot, lead, *v);
    phase_end(model->phases, PHASE_FORCES);
    if (!is_kept)
        integrator->trouble = (Trouble){LIMIT_TROUBLE, spot, time, .cure = LIMIT_CURE};
    return is_kept;
}

bool integrator_is_settled(const TimeIntegrator *integrator) {
    return !takes_central_differences(integrator->stage) ||
           explicit_is_settled(integrator->explicit);
}

void integrator_forget(TimeIntegrator *integrator) {
    if (integrator->implicit)
        implicit_forget(integrator->implicit);
}
