#include "run/interventions.h"

#include "model/moves.h"
#include "model/reduced/lean.h"
#include "model/reduced/loads.h"

#include <string.h>

// The note goes among the results too.
static void note_steering(Simulation *simulation) {
    if (!simulation->is_steered)
        note(simulation->scope,
             "from t = %g on a program sets motions or loads, which are not in the scene",
             simulation->integrator->state->time);
    simulation->is_steered = true;
}

static void hand_to_integrator(Simulation *simulation) {
    const TimeIntegrator *integrator = simulation->integrator;
    if (integrator->model != simulation->model)
        lean_take_up(integrator->model, integrator->state, simulation->state);
    note_steering(simulation);
}

// Then the stage need not begin anew.
static bool changes_nothing(const Model *model, const Body *body, const Vec3 *field,
                            const Vec3 *values) {
    bool differs = false;
    for (Index node = body->first_node; node < body->end_node; node++)
        differs |= norm(sub(values[node - body->first_node], field[node])) != 0;
    return !team_any(model->team, differs);
}

void set_position(Scope *scratch, Simulation *simulation, const Body *body, const Vec3 *values) {
    simulation_show(simulation);
    const Vec3 *placed = simulation->model->placed + body->first_node;
    const Vec3 *u = simulation->state->u + body->first_node;
    // As a change, so that a vertex which is left where it was keeps every digit.
    Vec3 *displacements = NEW(scratch, Vec3, body->end_node - body->first_node);
    for (Index k = 0; k < body->end_node - body->first_node; k++)
        displacements[k] = add(u[k], sub(values[k], add(placed[k], u[k])));
    set_displacement(scratch, simulation, body, displacements);
}

void set_displacement(Scope *scratch, Simulation *simulation, const Body *body,
                      const Vec3 *values) {
    simulation_show(simulation);
    if (changes_nothing(simulation->model, body, simulation->state->u, values))
        return;
    Restart *restart = simulation_plan_restart(simulation);
    move_body(scratch, simulation->model, body, values, simulation->state);
    restart->has_jumped[body - simulation->model->bodies] = true;
    hand_to_integrator(simulation);
}

void set_velocity(Scope *scratch, Simulation *simulation, const Body *body, const Vec3 *values) {
    simulation_show(simulation);
    if (changes_nothing(simulation->model, body, simulation->state->v, values))
        return;
    const SceneStage *stage = stage_after(simulation->scene, simulation->integrator->state->time);
    if (stage && stage->integrator == STATIC)
        fail_input(scratch, stage->place,
                   "body '%s' can have no velocity, since the stage at t = %g is static",
                   body->scene->name, simulation->integrator->state->time);
    simulation_plan_restart(simulation);
    launch_body(scratch, simulation->model, body, values, simulation->state);
    hand_to_integrator(simulation);
}

void undo_jumps(Simulation *simulation) {
    const Restart *restart = simulation->restart;
    EACH_BODY (simulation->model, body)
        if (restart->has_jumped[body - simulation->model->bodies])
            set_displacement(restart->scope, simulation, body, restart->u + body->first_node);
}

static void sum_loads_again(const Simulation *simulation) {
    const TimeIntegrator *integrator = simulation->integrator;
    loads_refresh(simulation->model->loads);
    reduced_sum_loads(simulation->model);
    model_set_time(simulation->model, integrator->state->time, 0);
    if (integrator->model != simulation->model)
        model_set_time(integrator->model, integrator->state->time, 0);
}

// NULL if the accelerations are to be found anew in any case.
static const Vec3 *imbalance_before(Scope *scratch, const Simulation *simulation) {
    return simulation->restart ? NULL : integrator_imbalance(scratch, simulation->integrator);
}

static void follow_new_loads(Scope *scratch, Simulation *simulation, const Vec3 *before) {
    note_steering(simulation);
    simulation->model->loads->is_changed = true;
    sum_loads_again(simulation);
    if (before)
        integrator_rebalance(scratch, simulation->integrator, before);
}

void set_outside_force(Scope *scratch, Simulation *simulation, const Body *body,
                       const Vec3 *values) {
    const Vec3 *before = imbalance_before(scratch, simulation);
    memcpy(simulation->model->loads->outside + body->first_node, values,
           (size_t)(body->end_node - body->first_node) * sizeof(Vec3));
    follow_new_loads(scratch, simulation, before);
}

void set_load_factor(Scope *scratch, Simulation *simulation, int load, double factor) {
    const Vec3 *before = imbalance_before(scratch, simulation);
    simulation->model->loads->items[load].factor = factor;
    follow_new_loads(scratch, simulation, before);
}

// A new spring makes any matrix that was kept stale, and may shorten the stable step.
void set_tether(Simulation *simulation, const Body *body, Tether tether) {
    note_steering(simulation);
    if (!tethers_set(simulation->model, body, tether))
        return;
    integrator_forget(simulation->integrator);
    if (stage_is_explicit(simulation->integrator->stage))
        simulation_plan_restart(simulation);
}

static void drop_changed_loads(Loads *loads) {
    model_clear_field(loads->model, loads->outside);
    for (int l = 0; l < loads->model->scene->load_count; l++)
        loads->items[l].factor = 1;
}

void resume_interventions(Simulation *simulation) {
    const Model *model = simulation->model;
    simulation_drop_restart(simulation);
    const bool is_pulled = tethers_resume(model);
    if (simulation->is_steered && !model->loads->is_changed)
        drop_changed_loads(model->loads);
    if (simulation->is_steered || model->loads->is_changed)
        sum_loads_again(simulation);
    if (model->loads->is_changed || is_pulled)
        note(simulation->scope,
             "the loads that a program set through the library stay as it left them");
}
