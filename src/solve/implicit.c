#include "solve/implicit.h"

#include "model/clock.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/loads/tethers.h"
#include "model/reduced/reduced.h"
#include "model/stepping.h"
#include "model/tracking/tracking.h"
#include "solve/newton/newton.h"
#include "solve/spin_rates.h"

struct Implicit {
    TimeIntegrator *integrator;
    Equations equations;
    Newton *newton;
    double last_step;       // its length
    double *contact_forces; // on each body in the last step, as norms
    bool warned_of_imbalance;
};

Implicit *implicit_create(Scope *scope, TimeIntegrator *integrator) {
    Implicit *implicit = NEW(scope, Implicit, 1);
    *implicit =
        (Implicit){integrator, equations_create(scope, integrator->model, integrator->state)};
    implicit->newton = newton_create(scope, &implicit->equations);
    DirectSolves *direct = linear_direct_solves(implicit->newton->linear);
    KEEP(integrator->model->registry, "implicit/direct_ration", direct->ration);
    KEEP(integrator->model->registry, "implicit/direct_left", direct->left);
    Blend *blend = &implicit->newton->blend;
    KEEP(integrator->model->registry, "implicit/convexity", blend->convexity);
    KEEP(integrator->model->registry, "implicit/patience", blend->patience);
    KEEP(integrator->model->registry, "implicit/wait", blend->wait);
    KEEP(integrator->model->registry, "implicit/last_step", implicit->last_step);
    const Scene *scene = integrator->model->scene;
    implicit->contact_forces = NEW(scope, double, scene->body_count);
    for (int b = 0; b < scene->body_count; b++)
        KEEP(integrator->model->registry,
             scope_format(scope, "bodies/%s/contact_norm", scene->bodies[b].name),
             implicit->contact_forces[b]);
    return implicit;
}

void implicit_forget(Implicit *implicit) {
    linear_restart(implicit->newton->linear);
}

// a₀ and v₀ are what a' and v' would be if nothing moved. In held directions they are set so that
// the target brings the prescribed rates.
static void pose_dynamics(Equations *equations, Scheme s, double h) {
    const Model *model = equations->model;
    const State *state = equations->state;
    equations->inertia = (1 - s.alpha_m) / ((1 - s.alpha_f) * s.beta * h * h);
    equations->velocity_rate = s.gamma / (s.beta * h);
    for (Index node = 0; node < model->layout->owned; node++) {
        const Vec3 w = state->carried[node];
        const double carry = s.spares_jolted && state->jolted[model->body_of[node]] ? 0 : s.carry;
        const Vec3 w0 = scale(-1 / s.beta, add_scaled(scale(1 / h, state->v[node]), carry, w));
        const Vec3 mean = add_scaled(scale(1 - s.alpha_m, w0), s.alpha_m, w);
        equations->a0[node] =
            scale(1 / (1 - s.alpha_f), add_scaled(mean, -s.alpha_f, state->a[node]));
        equations->v0[node] =
            add_scaled(add_scaled(state->v[node], h * (1 - s.gamma), w), h * s.gamma, w0);
    }
    for (Index k = 0; k < model->constraints->holds.count; k++) {
        const Hold *hold = &model->constraints->holds.items[k];
        const Index node = hold->node;
        const Vec3 way = hold_way(hold, state->u[node]);
        equations->a0[node] = hold_impose(hold, equations->a0[node],
                                          add_scaled(hold->acceleration, -equations->inertia, way));
        equations->v0[node] = hold_impose(
            hold, equations->v0[node], add_scaled(hold->velocity, -equations->velocity_rate, way));
    }
}

static void pose_statics(Equations *equations) {
    equations->inertia = equations->velocity_rate = 0;
    model_clear_field(equations->model, equations->a0);
    model_clear_field(equations->model, equations->v0);
}

static bool is_free(const Implicit *implicit, int b) {
    const Scene *scene = implicit->equations.model->scene;
    bool free = implicit->newton->converged || scene->obstacle_count + scene->load_count == 0;
    const Body *body = &implicit->equations.model->bodies[b];
    const Tracker *tracker = tracker_of(implicit->equations.model, body);
    free &= !has_held_part(body) && !(tracker && tracker->is_solving) &&
            !tether_pulls(implicit->equations.model, b);
    for (int c = 0; c < scene->constraint_count; c++)
        free &= scene->constraints[c].body != b || ties_to_body(scene, &scene->constraints[c]) ||
                !is_later(scene, scene->constraints[c].until, implicit->equations.state->time);
    return free;
}

// A tie counts as a touch.
static bool touches(const Implicit *implicit, int b) {
    const Equations *equations = &implicit->equations;
    return implicit->newton->search.now.balance[b].contact > 0 ||
           scene_ties(equations->model->scene, b, equations->state->time);
}

// What is left of the residual would change the momentum of free bodies. Rates that belong to a
// slightly shifted position cancel its resultant; no internal force changes with such a shift.
// This is for body b, or with ALL_THAT_TOUCH for those as one.
enum { ALL_THAT_TOUCH = -1 };

static Vec3 momentum_shift(const Implicit *implicit, int b) {
    const Equations *equations = &implicit->equations;
    const Model *model = equations->model;
    const bool all = b == ALL_THAT_TOUCH;
    Vec3 resultant = vec3(0, 0, 0);
    double stiffness = 0;
    for (int k = all ? 0 : b; k < (all ? model->scene->body_count : b + 1); k++) {
        if (all && !touches(implicit, k))
            continue;
        if (!is_free(implicit, k) || (all && implicit->newton->verdict.is_grounded))
            return vec3(0, 0, 0);
        resultant = add(resultant, implicit->newton->search.now.balance[k].resultant);
        stiffness +=
            model->bodies[k].mass *
            (equations->inertia + equations->velocity_rate * model->scene->bodies[k].mass_damping);
    }
    return scale(stiffness > 0 ? -1 / stiffness : 0, resultant);
}

static void commit_rates(const Implicit *implicit, Scheme s, double h, State *state) {
    const Equations *equations = &implicit->equations;
    const Model *model = equations->model;
    Scope *scratch = scope_open(model->scope);
    const RateMoments *before = spin_rates_note(scratch, model, state);
    const Vec3 common = momentum_shift(implicit, ALL_THAT_TOUCH);
    for (int b = 0; b < model->scene->body_count; b++) {
        const Vec3 shift = touches(implicit, b) ? common : momentum_shift(implicit, b);
        for (Index node = model->bodies[b].first_node; node < model->bodies[b].end_of_packs;
             node++) {
            const Vec3 way = add_scaled(sub(implicit->newton->search.now.u[node], state->u[node]),
                                        is_point(model, node), shift);
            const Vec3 a = add_scaled(equations->a0[node], equations->inertia, way);
            const Vec3 mean = add_scaled(scale(1 - s.alpha_f, a), s.alpha_f, state->a[node]);
            state->carried[node] =
                scale(1 / (1 - s.alpha_m), add_scaled(mean, -s.alpha_m, state->carried[node]));
            state->a[node] = a;
            state->v[node] = add_scaled(equations->v0[node], equations->velocity_rate, way);
        }
    }
    spin_rates_finish(model, before, s, h, implicit->newton->search.now.u, state);
    if (stage_may_ring(implicit->integrator->stage))
        tracking_calm(model, h, state->v, state->a, state->carried);
    scope_close(scratch);
}

static void commit(const Implicit *implicit, double time, State *state) {
    const Model *model = implicit->equations.model;
    const Iterate *answer = &implicit->newton->search.now;
    model_copy_field(model, answer->u, state->u);
    for (int b = 0; b < model->scene->body_count; b++)
        state->peak_force[b] = fmax(state->peak_force[b], sqrt(answer->balance[b].forces));
    state_advance(model, state, time);
}

static bool has_blown_up(const Model *model, const Iterate *answer) {
    return team_any(model->team, model_worst_force(model, answer->elastic).ratio > 1);
}

// In motion a leftover residual only shifts the acceleration. In statics it is a wrong answer.
static void warn_of_imbalance(Implicit *implicit, double time) {
    const Model *model = implicit->equations.model;
    for (int b = 0; b < model->scene->body_count && !implicit->warned_of_imbalance; b++) {
        const Balance *balance = &implicit->newton->search.now.balance[b];
        const double share = sqrt(balance->residual / balance->forces);
        implicit->warned_of_imbalance = !implicit->newton->converged && share > 1e-3;
        if (implicit->warned_of_imbalance)
            warn(model->scope,
                 "body '%s' is not in equilibrium at t = %g: solver.newton_steps leaves %.2g %% of "
                 "its forces unbalanced; leave that key out",
                 model->bodies[b].scene->name, time, 100 * share);
    }
}

// A short step that ends an impact leaves a large acceleration, which a longer one would carry on
// for longer, and so gain energy. So would the first step of a body that starts in contact. Then
// the jolted bodies take a step of backward Euler, which carries none on. The others must share its
// matrix, and stay exact for a constant acceleration.
static Scheme choose_scheme(const Implicit *implicit, double h) {
    const TimeIntegrator *integrator = implicit->integrator;
    Scheme scheme = scheme_of(integrator->stage);
    for (int b = 0; b < integrator->model->scene->body_count && h > 1.2 * implicit->last_step; b++)
        if (integrator->state->jolted[b] > 0)
            scheme = (Scheme){1, 1, integrator->stage->integrator == BACKWARD_EULER ? 0 : -0.5,
                              .spares_jolted = true};
    return scheme;
}

// An acceleration is carried on for a few steps. A body forgets that of an impact which has ended.
static void note_impacts(Implicit *implicit, double h, State *state) {
    const Model *model = implicit->equations.model;
    implicit->last_step = h > 0 ? h : INFINITY;
    for (int b = 0; b < model->scene->body_count; b++) {
        const double force = sqrt(implicit->newton->search.now.balance[b].contact);
        if (force < implicit->contact_forces[b] / 4)
            for (Index node = model->bodies[b].first_node; node < model->bodies[b].end_of_packs;
                 node++)
                state->carried[node] = state->a[node];
        implicit->contact_forces[b] = force;
        state->jolted[b] = force > 0 ? 3 : state->jolted[b] - (state->jolted[b] > 0);
    }
}

// Generalized-α would carry on an acceleration that the step cannot resolve, as at a vertex that
// has been let go under load. Such a one would give over four times the energy within the step that
// the body has stored or its loads would give.
void implicit_note_shocks(Implicit *implicit, double h) {
    const Model *model = implicit->equations.model;
    State *state = implicit->integrator->state;
    const int body_count = model->scene->body_count;
    Scope *scratch = scope_open(model->scope);
    Vec3 *unused = model_field(scratch, model), *followers = model_field(scratch, model);
    double *spare = NEW(scratch, double, body_count);
    model_forces(model, state->u, NULL,
                 &(Forces){.conservative = unused, .other = followers, .of_body = spare});
    for (Index node = 0; node < model->layout->owned; node++) {
        const Vec3 a = state->a[node],
                   driven = scale(1 / model->mass[node],
                                  sub(model->loads->force[node], followers[node]));
        spare[model->body_of[node]] +=
            model->mass[node] * h * h * (dot(driven, driven) - dot(a, a) / 4) / 2;
    }
    team_sum(model->team, spare, body_count);
    for (int b = 0; b < body_count; b++) {
        const double round_off = 1e-24 * model->bodies[b].energy_scale;
        if (spare[b] < -round_off && !is_rigid(&model->bodies[b])) {
            state->jolted[b] = 1;
            implicit->last_step = 0;
        }
    }
    scope_close(scratch);
}

void implicit_distrust_contact(Implicit *implicit) {
    implicit->last_step = 0;
}

// For reasons short of failure. No cut would cure a motion that jumps.
static bool may_be_cut(const SceneStage *stage, double h) {
    enum { MOST_HALVINGS = 6 };
    return h > ldexp(1.5 * stage->step,
                     -(stage->retries < MOST_HALVINGS ? stage->retries : MOST_HALVINGS));
}

static StepResult try_step(Implicit *implicit, double time) {
    TimeIntegrator *integrator = implicit->integrator;
    Model *model = integrator->model;
    State *state = integrator->state;
    Newton *newton = implicit->newton;
    const bool moving = integrator->stage->integrator != STATIC;
    const double h = moving ? time - state->time : 0;
    const Scheme scheme = choose_scheme(implicit, h);

    model_set_time(model, time, h);
    team_agree(model->team, model->scope);
    if (moving)
        pose_dynamics(&implicit->equations, scheme, h);
    else
        pose_statics(&implicit->equations);
    equations_guess_stiffness(&implicit->equations);
    if (model->references)
        layout_share(model->layout, state->u);
    terms_begin_step(model, &(Point){state->u, moving ? state->v : NULL},
                     (Span){state->time, time, implicit->equations.inertia,
                            may_be_cut(integrator->stage, time - state->time)});

    const bool solved = newton_solve(newton, h, integrator->interruption);
    if (newton->dropped)
        return STEP_DROPPED;
    integrator->newton_iterations += newton->goals.iterations;
    integrator->krylov_iterations += newton->krylov_iterations;
    const char *trouble = solved ? terms_object(model) : newton->trouble;
    if (trouble) {
        const Iterate *last = newton->search.now.finite && !newton->search.trial.finite
                                  ? &newton->search.trial
                                  : &newton->search.now;
        integrator->trouble = (Trouble){trouble, model_worst_spot(model, last->residual), time};
        integrator->trouble.cure = terms_blame(model, &integrator->trouble.spot);
        return STEP_FAILED;
    }
    if (moving && has_blown_up(model, &newton->search.now)) {
        integrator->trouble = (Trouble){"the motion blew up",
                                        model_worst_spot(model, newton->search.now.elastic), time};
        integrator->trouble.cure = terms_blame(model, &integrator->trouble.spot);
        integrator->trouble.is_instability = !integrator->trouble.cure;
        return STEP_FAILED;
    }
    if (moving)
        commit_rates(implicit, scheme, h, state);
    else
        warn_of_imbalance(implicit, time);
    note_impacts(implicit, h, state);
    commit(implicit, time, state);
    return STEP_TAKEN;
}

StepResult implicit_step(Implicit *implicit, double time) {
    const Model *model = implicit->integrator->model;
    DirectSolves *direct = linear_direct_solves(implicit->newton->linear), before = *direct;
    const Blend blend = implicit->newton->blend;
    const StepResult result = try_step(implicit, time);
    if (result == STEP_DROPPED)
        *direct = before;
    if (result != STEP_TAKEN)
        implicit->newton->blend = result == STEP_DROPPED ? blend : (Blend){0};
    if (result == STEP_TAKEN) {
        terms_commit(model, implicit->newton->search.now.u);
        terms_settle(model);
    } else {
        terms_rewind(model);
    }
    return result;
}
