#include "model/moves.h"

#include "model/reduced/reduced.h"
#include "model/rigid/fit.h"
#include "model/rigid/term.h"
#include "model/rod/joints.h"
#include "model/rod/tension.h"
#include "model/shell/angles.h"

#include <string.h>

// A rod's frames turn by the shortest way, and a segment that is turned right round has none.
static const double LEAST_COSINE = -0.99;

// A rigid body's motion may be off by this share of its size, or of its largest speed.
static const double LEEWAY = 0.01;

static void copy_body(const Body *body, const Vec3 *from, Vec3 *to) {
    memcpy(to + body->first_node, from + body->first_node,
           (size_t)(body->end_of_packs - body->first_node) * sizeof(Vec3));
}

// Next to no speed is round-off, which need not be rigid.
static void refuse_deforming(const Model *model, const Body *body, const Vec3 *asked,
                             const Vec3 *field, bool are_velocities) {
    double speed = 1e-9 * body->edge_length / last_stage(model->scene)->end;
    for (Index k = 0; k < body->end_node - body->first_node; k++)
        speed = fmax(speed, norm(asked[k]));
    team_max(model->team, &speed, 1);
    for (Index node = body->first_node; node < body->end_node; node++) {
        const Quartet *arms = &part_at(model, node)->shape.arms;
        const double size = are_velocities ? speed : sqrt(quartet_dot(arms, arms));
        if (!(norm(sub(field[node], asked[node - body->first_node])) <= LEEWAY * size))
            complain(model->scope, model_node_id(model, node), (Place){0},
                     "the new %s would deform %s, which is rigid; give that of a shift and a turn",
                     are_velocities ? "velocity" : "displacement", model_spot(model, node).text);
    }
    team_agree(model->team, model->scope);
}

// The state with `values` for the body's displacements or velocities, or the nearest that its
// frames can have.
static State nearest_state(Scope *scratch, const Model *model, const Body *body, const State *state,
                           const Vec3 *values, bool are_velocities) {
    State near = {.u = COPY(scratch, state->u, model->layout->count),
                  .v = are_velocities ? COPY(scratch, state->v, model->layout->count)
                                      : model_field(scratch, model)};
    Vec3 *field = are_velocities ? near.v : near.u;
    memcpy(field + body->first_node, values,
           (size_t)(body->end_node - body->first_node) * sizeof(Vec3));
    if (is_rigid(body)) {
        rigid_fit_masses(scratch, model, body, field);
        rigids_make_rigid(model, &near);
        rigids_spread(model, field);
        refuse_deforming(model, body, values, field, are_velocities);
    } else if (is_reduced(body)) {
        reduced_fit(model, near.u, field);
    }
    return near;
}

static void refuse_reversal(const Model *model, const Body *body, const Vec3 *from,
                            const Vec3 *to) {
    for (Index node = body->end_node; node < body->end_of_packs; node++) {
        const Index cell = model->pack_of[node];
        if (!(dot(segment_tangent(body, cell, from), segment_tangent(body, cell, to)) >
              LEAST_COSINE))
            complain(model->scope, model_node_id(model, node), (Place){0},
                     "the new displacement leaves a segment no length, or turns it right round, in "
                     "%s; make half a turn in two moves",
                     model_spot(model, node).text);
    }
    team_agree(model->team, model->scope);
}

void move_body(Scope *scratch, const Model *model, const Body *body, const Vec3 *displacements,
               State *state) {
    Vec3 *u = nearest_state(scratch, model, body, state, displacements, false).u;
    const Constraints *constraints = model->constraints;
    for (const Hold *hold = constraints->holds.items;
         hold != constraints->holds.items + constraints->holds.count; hold++)
        u[hold->node] = add(state->u[hold->node],
                            apply(hold->freedom, sub(u[hold->node], state->u[hold->node])));
    if (has_frames(body))
        constraints_impose_targets(constraints, u);
    team_agree(model->team, scratch);
    Vec3 *moved = COPY(scratch, state->u, model->layout->count);
    copy_body(body, u, moved);
    layout_share(model->layout, state->u);
    layout_share(model->layout, moved);
    if (body->strands) {
        refuse_reversal(model, body, state->u, moved);
        tension_start(body->tension, moved);
        joints_follow(body->joints, moved);
    } else if (body_energy(body, ON_CELLS_AND_ANGLES)) {
        move_angles(model, body, state->u, moved);
    }
    memcpy(state->u, moved, (size_t)model->layout->count * sizeof(Vec3));
}

void launch_body(Scope *scratch, const Model *model, const Body *body, const Vec3 *velocities,
                 State *state) {
    Vec3 *change = model_field(scratch, model);
    const Vec3 *v = nearest_state(scratch, model, body, state, velocities, true).v;
    for (Index node = body->first_node; node < body->end_of_packs; node++)
        change[node] = sub(v[node], state->v[node]);
    constraints_keep_free_at(model->constraints, state->u, change);
    if (body_energy(body, ON_CELLS_AND_ANGLES)) {
        layout_share(model->layout, state->u);
        layout_share(model->layout, change);
        follow_with_angles(model, body, state->u, change);
        constraints_keep_free(model->constraints, change);
    }
    followers_spread(model, state->u, change);
    for (Index node = body->first_node; node < body->end_of_packs; node++)
        state->v[node] = add(state->v[node], change[node]);
}
