#include "model/state.h"

#include "model/constraints/constraints.h"
#include "model/inertia.h"
#include "model/loads/loads.h"

void state_advance(const Model *model, State *state, double time) {
    state->time = time;
    state->step++;
    constraints_arrive(model->constraints, time);
}

void add_excess_inertia(const Model *model, const Vec3 *a, const Vec3 *v, Vec3 *sum) {
    if (!inertia_has_excess(model))
        return;
    Scope *scratch = scope_open(model->scope);
    Vec3 *rate = model_field(scratch, model);
    for (Index node = 0; node < model->layout->owned; node++)
        rate[node] = add_scaled(a[node], model_body(model, node)->scene->mass_damping, v[node]);
    layout_share(model->layout, rate);
    inertia_add_excess(model, rate, sum);
    scope_close(scratch);
}

Forces state_imbalance(const Model *model, const State *state, bool moving, Vec3 *imbalance) {
    Forces forces = {.conservative = imbalance, .other = imbalance};
    model_forces(model, state->u, moving ? state->v : NULL, &forces);
    for (Index node = 0; node < model->layout->owned; node++) {
        const double drag = model_body(model, node)->scene->mass_damping;
        imbalance[node] =
            add_scaled(sub(imbalance[node], model->loads->force[node]), model->mass[node],
                       add_scaled(state->a[node], drag, state->v[node]));
    }
    add_excess_inertia(model, state->a, state->v, imbalance);
    return forces;
}
