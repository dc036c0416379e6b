#include "model/reduced/lean.h"

#include "model/loads/loads.h"
#include "model/reduced/reduced.h"
#include "model/reduced/term.h"

static bool needs_vertices(const Model *model) {
    const Scene *scene = model->scene;
    bool needs = scene->contact.method != CONTACT_NONE;
    for (int b = 0; b < scene->body_count; b++)
        needs |= !is_reduced(&model->bodies[b]) || scene_ties(scene, b, 0);
    for (int l = 0; l < scene->load_count; l++)
        needs |= model->loads->items[l].follower != NULL;
    return needs;
}

// The bases meet the constraints, and the reductions have the loads.
Model *lean_model(Model *whole) {
    if (needs_vertices(whole))
        return whole;
    Scope *scope = whole->scope;
    Scene *scene = COPY(scope, whole->scene, 1);
    scene->constraint_count = scene->load_count = 0;
    Body *bodies = COPY(scope, whole->bodies, scene->body_count);
    for (Body *body = bodies; body < bodies + scene->body_count; body++) {
        body->piece = (Piece){.dimension = TETS, .component_total = body->piece.component_total};
        body->parts = COPY(scope, body->parts, body->piece.component_total);
    }
    Model *lean = NEW(scope, Model, 1);
    *lean = (Model){scope, whole->team, scene, whole->phases, .bodies = bodies, .whole = whole};
    model_set_up(lean);
    lean->registry = whole->registry;
    lean->energy_scale = whole->energy_scale;
    for (int b = 0; b < scene->body_count; b++)
        bodies[b].energy_scale = whole->bodies[b].energy_scale;
    return lean;
}

// Both models have the same packs on each rank, in the same order.
static void copy_packs(const Model *from_model, const State *from, const Model *to_model,
                       State *to) {
    const Vec3 *sources[] = {from->u, from->v, from->a, from->carried};
    Vec3 *targets[] = {to->u, to->v, to->a, to->carried};
    for (int b = 0; b < to_model->scene->body_count; b++) {
        const Body *body = &to_model->bodies[b];
        const Index shift = from_model->bodies[b].end_node - body->end_node;
        for (int f = 0; f < COUNT_OF(sources); f++)
            for (Index node = body->end_node; node < body->end_of_packs; node++)
                targets[f][node] = sources[f][node + shift];
    }
    to->time = from->time;
    to->step = from->step;
}

State *lean_state(const Model *lean, const State *whole) {
    Scope *scope = lean->scope;
    State *state = COPY(scope, whole, 1);
    state->u = model_field(scope, lean);
    state->v = model_field(scope, lean);
    state->a = model_field(scope, lean);
    state->carried = model_field(scope, lean);
    lean_take_up(lean, state, whole);
    lean->constraints->u = state->u;
    return state;
}

void lean_take_up(const Model *lean, State *state, const State *whole) {
    reduced_set_stiffness(lean);
    copy_packs(lean->whole, whole, lean, state);
}

void lean_show(const Model *lean, const State *state, State *whole) {
    copy_packs(lean, state, lean->whole, whole);
    model_set_time(lean->whole, state->time, 0);
    reduced_place(lean->whole, whole->u);
    reduced_spread(lean->whole, whole->u, whole->v);
    reduced_spread(lean->whole, whole->u, whole->a);
}
