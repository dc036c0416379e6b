// The first state of a run, from the scene's `initial`.
#include "model/state.h"

#include "base/noise.h"
#include "model/constraints/fastenings.h"
#include "model/inertia.h"
#include "model/reduced/reduced.h"
#include "model/rigid/term.h"
#include "model/rod/joints.h"
#include "model/rod/tension.h"
#include "model/shell/angles.h"

// Weighted by area, and not of unit length.
static void add_normals(const Body *body, Vec3 *normals) {
    const Vec3 *points = body->piece.mesh.points;
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Index *c = piece_cell(&body->piece, cell);
        const Vec3 normal = cross(sub(points[c[1]], points[c[0]]), sub(points[c[2]], points[c[0]]));
        for (int corner = 0; corner < 3; corner++)
            normals[body->node[c[corner]]] = add(normals[body->node[c[corner]]], normal);
    }
}

static void add_jitter(const Model *model, const Body *body, Vec3 *normals, Vec3 *u) {
    const SceneInitial *initial = &body->scene->initial;
    const bool shell = body->scene->type == BODY_SHELL;
    if (shell)
        add_normals(body, normals);
    for (Index node = body->first_node; node < body->end_node; node++) {
        Vec3 jitter;
        for (int i = 0; i < 3; i++)
            jitter.at[i] = noise(initial->seed, model->body_of[node],
                                 body->piece.vertex_id[model->vertex_of[node]], i);
        if (shell)
            jitter =
                scale(norm(normals[node]) > 0 ? jitter.x / norm(normals[node]) : 0, normals[node]);
        u[node] = add_scaled(u[node], initial->jitter, node_free_part(model, node, jitter));
    }
}

static void add_spin(const Model *model, const Body *body, const double *weights, State *state) {
    Vec3 center = vec3(0, 0, 0);
    for (Index node = body->first_node; node < body->end_of_points; node++)
        center =
            add_scaled(center, weights[node] / body->mass, add(model->rest[node], state->u[node]));
    team_sum(model->team, center.at, 3);
    for (Index node = body->first_node; node < body->end_of_points; node++) {
        const Vec3 arm = sub(add(model->rest[node], state->u[node]), center);
        state->v[node] = add(state->v[node], cross(body->scene->initial.angular_velocity, arm));
    }
}

static void set_initial_values(const Model *model, const Body *body, State *state) {
    const SceneInitial *initial = &body->scene->initial;
    for (Index node = body->first_node; node < body->end_of_points; node++) {
        state->u[node] = vector_value(&initial->displacement, model->rest[node], 0);
        state->v[node] = vector_value(&initial->velocity, model->rest[node], 0);
        if (!is_finite(state->u[node]) || !is_finite(state->v[node]))
            complain(model->scope, model_node_id(model, node), initial->place,
                     "the initial %s is not a finite number for %s",
                     is_finite(state->u[node]) ? "velocity" : "displacement",
                     model_spot(model, node).text);
    }
}

static void keep_state(const Model *model, State *state) {
    KEEP(model->registry, "state/time", state->time);
    KEEP(model->registry, "state/step", state->step);
    model_keep_field(model, "displacement", state->u);
    model_keep_field(model, "velocity", state->v);
    model_keep_field(model, "acceleration", state->a);
    model_keep_field(model, "carried_acceleration", state->carried);
    for (int b = 0; b < model->scene->body_count; b++) {
        const char *name = model->scene->bodies[b].name;
        KEEP(model->registry, scope_format(model->scope, "bodies/%s/peak_force", name),
             state->peak_force[b]);
        KEEP(model->registry, scope_format(model->scope, "bodies/%s/jolted", name),
             state->jolted[b]);
    }
}

// Before the jitter, which is not to tilt a clamp.
static void start_frames(const Model *model, State *state) {
    team_agree(model->team, model->scope);
    rigids_start(model, state);
    team_agree(model->team, model->scope);
    layout_share(model->layout, state->u);
    EACH_BODY (model, body)
        if (body->strands) {
            strands_start(model, body, state);
            joints_start(body->joints);
        }
    fastenings_start(model->constraints, state->u);
}

State *state_create(Scope *scope, const Model *model) {
    State *state = NEW(scope, State, 1);
    *state = (State){.u = model_field(scope, model),
                     .v = model_field(scope, model),
                     .a = model_field(scope, model),
                     .carried = model_field(scope, model),
                     .peak_force = NEW(scope, double, model->scene->body_count),
                     .jolted = NEW(scope, int, model->scene->body_count)};
    keep_state(model, state);
    for (int b = 0; b < model->scene->body_count; b++)
        set_initial_values(model, &model->bodies[b], state);
    start_frames(model, state);
    Scope *scratch = scope_open(scope);
    Vec3 *normals = model_field(scratch, model);
    const double *weights = inertia_weights(scratch, model);
    EACH_BODY (model, body) {
        if (body->scene->initial.jitter > 0)
            add_jitter(model, body, normals, state->u);
        if (norm(body->scene->initial.angular_velocity) > 0)
            add_spin(model, body, weights, state);
    }
    scope_close(scratch);
    team_agree(model->team, scope);
    reduced_fit(model, state->u, state->u);
    reduced_fit(model, state->u, state->v);
    layout_share(model->layout, state->u);
    EACH_BODY (model, body)
        if (body->strands) {
            tension_start(body->tension, state->u);
            joints_follow(body->joints, state->u);
        } else if (body_energy(body, ON_CELLS_AND_ANGLES)) {
            start_angles(model, body, state);
        }
    team_agree(model->team, scope);
    model->constraints->u = state->u;
    return state;
}
