#include "run/simulation.h"

#include "model/clock.h"
#include "model/reduced/lean.h"
#include "model/tracking/tracking.h"
#include "parallel/petsc_calls.h"
#include "run/bases.h"
#include "solve/supports.h"

#include <string.h>

static void destroy_options(void *resource) {
    PetscOptions options = resource;
    (void)PetscOptionsDestroy(&options);
}

static void withdraw_option(void *name) {
    (void)PetscOptionsClearValue(NULL, name);
}

// The scene's options join PETSc's global ones while the scope lasts, and yield to those there.
static void add_petsc_options(Scope *scope, const SceneSolver *solver) {
    PetscOptions options;
    PETSC(scope, PetscOptionsCreate(&options));
    scope_defer(scope, destroy_options, options);
    const PetscErrorCode code = PetscOptionsInsertString(options, solver->petsc);
    if (code)
        fail_input(scope, solver->place, "PETSc cannot read solver.petsc: %s", petsc_cause(code));
    PetscInt count;
    char **names, **values;
    PETSC(scope, PetscOptionsLeftGet(options, &count, &names, &values));
    for (PetscInt n = 0; n < count; n++) {
        char *name = scope_format(scope, "-%s", names[n]);
        PetscBool taken;
        PETSC(scope, PetscOptionsHasName(NULL, NULL, name, &taken));
        if (taken)
            continue;
        PETSC(scope, PetscOptionsSetValue(NULL, name, values[n]));
        scope_defer(scope, withdraw_option, name);
    }
    PETSC(scope, PetscOptionsLeftRestore(options, &count, &names, &values));
}

// `active` counts the constraints that were so at the time before.
static void rehearse_time(Model *model, double time, int *active) {
    const int count = constraints_left(model->scene, time);
    if (count != *active)
        constraints_activate(model->constraints, time);
    *active = count;
    model_set_time(model, time, 0);
    team_agree(model->team, model->scope);
}

// Evaluates every expression in t all through a stage, to find now the NaN or the disagreement that
// would otherwise end the run half-way: at the planned steps if they are few, and else at times
// staggered by the golden ratio, so that no round frequency vanishes at them all.
static void rehearse(Model *model, const SceneStage *stage) {
    enum { MOST_STEPS = 1000, SAMPLES = 64 };
    const double span = stage->end - stage->start, every = model->scene->output.every;
    const bool few = span <= MOST_STEPS * (every > 0 ? fmin(stage->step, every) : stage->step);
    int active = -1;
    rehearse_time(model, stage->start, &active);
    for (double time = stage->start; few && time < stage->end;) {
        const double stop = next_stop(model->scene, stage, time).time;
        const int64_t count = (int64_t)steps_to_cover(stop - time, stage->step);
        for (int64_t k = 1; k <= count; k++)
            rehearse_time(model, end_of_step(time, stop, k, count), &active);
        time = stop;
    }
    for (int k = 1; !few && k <= SAMPLES; k++) {
        const double share = fmin((k + fmod(k * 0.6180339887498949, 1)) / SAMPLES, 1);
        rehearse_time(model, share < 1 ? stage->start + span * share : stage->end, &active);
    }
}

static void prepare_steps(Simulation *simulation) {
    Scope *scope = simulation->scope;
    const Scene *scene = simulation->scene;
    Model *model = simulation->model;
    simulation->probes = probes_locate(scope, model);
    for (const SceneStage *stage = scene->stages; stage < scene->stages + scene->stage_count;
         stage++) {
        rehearse(model, stage);
        if (stage->integrator == STATIC)
            check_supports(model, stage);
    }
    Model *stepped = lean_model(model);
    if (stepped != model && scene->output.history_every == 0 && model->vertex_total > 2000)
        note(scope, "each row of the history works on the whole mesh, which costs more than a "
                    "reduced step; output.history_every makes them fewer");
    simulation->integrator = integrator_create(
        scope, stepped,
        stepped == model ? simulation->state : lean_state(stepped, simulation->state));
    integrator_begin(simulation->integrator, scene->stages,
                     next_stop(scene, scene->stages, 0).time);
    simulation->course = course_create(scope, simulation->integrator);
    simulation_show(simulation);
}

Simulation *simulation_create(Scope *scope, MPI_Comm comm, const char *path,
                              const char *const *overrides, int override_count, Purpose purpose) {
    Simulation *simulation = NEW(scope, Simulation, 1);
    *simulation = (Simulation){scope, phases_create(scope), team_create(scope, comm)};
    phase_begin(simulation->phases, PHASE_SETUP);
    const Team *team = &simulation->team;
    simulation->messages = messages_listen(scope, team);
    const Bytes text = simulation->source = team_read_file(team, scope, path, LIMIT_SCENE_BYTES);
    const Scene *scene = simulation->scene =
        scene_parse_for(scope, path, text, overrides, override_count, purpose);
    add_petsc_options(scope, &scene->solver);

    Model *model = simulation->model = model_create(scope, team, scene, simulation->phases);
    simulation->obstacles = obstacles_create(scope, model);
    provide_bases(model);
    if (purpose == FOR_STEPS) {
        simulation->contact = contact_create(model, simulation->obstacles);
        add_tracking(model);
    }
    simulation->state = state_create(scope, model);
    if (purpose == FOR_STEPS)
        prepare_steps(simulation);
    else
        model_set_time(model, 0, 0);
    team_agree(team, scope);
    phase_end(simulation->phases, PHASE_SETUP);
    return simulation;
}

void simulation_show(const Simulation *simulation) {
    const TimeIntegrator *integrator = simulation->integrator;
    if (integrator->model != simulation->model)
        lean_show(integrator->model, integrator->state, simulation->state);
}

Snapshot simulation_snapshot(Scope *scope, const Simulation *simulation) {
    simulation_show(simulation);
    return take_snapshot(scope, simulation->model, simulation->contact, simulation->state,
                         simulation->integrator->stage->integrator != STATIC);
}

const Rows *simulation_rows(Simulation *simulation) {
    if (!simulation->rows)
        simulation->rows = rows_create(simulation->scope, simulation->model, simulation->obstacles);
    return simulation->rows;
}

Restart *simulation_plan_restart(Simulation *simulation) {
    if (simulation->restart)
        return simulation->restart;
    const Model *model = simulation->integrator->model;
    const State *state = simulation->integrator->state;
    Scope *scope = scope_open(simulation->scope);
    simulation_show(simulation);
    const Restart restart = {scope,
                             COPY(scope, simulation->state->u, simulation->model->layout->owned),
                             model_field(scope, model), NEW(scope, bool, model->scene->body_count)};
    for (Index node = 0; node < model->layout->owned; node++)
        restart.lead[node] = sub(state->carried[node], state->a[node]);
    return simulation->restart = COPY(scope, &restart, 1);
}

void simulation_drop_restart(Simulation *simulation) {
    if (simulation->restart)
        scope_close(simulation->restart->scope);
    simulation->restart = NULL;
}

// Generalized-α keeps its lead. Without that, a body would be damped whenever any other is set.
static void restart(void *argument) {
    Simulation *simulation = argument;
    TimeIntegrator *integrator = simulation->integrator;
    const SceneStage *stage = integrator->stage;
    const bool *has_jumped = simulation->restart->has_jumped;
    if (simulation->has_started &&
        memchr(has_jumped, true, (size_t)simulation->scene->body_count)) {
        contact_follow_jump(simulation->contact, simulation->state);
        integrator_follow_jump(integrator, has_jumped);
    }
    course_restart(simulation->course);
    Vec3 *carried = integrator->state->carried;
    if (stage == integrator->stage && stage->integrator == GENERALIZED_ALPHA)
        for (Index node = 0; node < integrator->model->layout->owned; node++)
            carried[node] = add(carried[node], simulation->restart->lead[node]);
}

void simulation_start(Simulation *simulation) {
    Scope *scope = simulation->scope;
    const Outcome outcome = simulation->restart ? attempt(scope, restart, simulation) : SUCCESS;
    if (outcome == BAD_INPUT)
        fail_input(scope, (Place){0}, "the run cannot start from the state that was set: %s",
                   recover(scope));
    if (outcome != SUCCESS)
        fail_again(scope);
    simulation_drop_restart(simulation);
    if (simulation->has_started)
        return;
    simulation_show(simulation);
    phase_begin(simulation->phases, PHASE_SETUP);
    contact_start(simulation->contact, simulation->state);
    phase_end(simulation->phases, PHASE_SETUP);
    simulation->has_started = true;
}
