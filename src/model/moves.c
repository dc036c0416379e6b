#include "model/moves.h"

#include "model/reduced/reduced.h"
#include "model/rigid/term.h"
#include "model/rod/joints.h"
#include "model/rod/tension.h"
#include "model/shell/angles.h"

#include <string.h>

// A rod's frames turn by the shortest way, and a segment that is turned right round has none.
static const double LEAST_COSINE = -0.99;

// Sums over a part's vertices, for the affine field that fits theirs in least squares.
typedef struct {
    double count;
    Vec3 arm, value;
    Mat3 arm_by_arm, value_by_arm;
} AffineSums;

static Quartet affine_fit(const RigidShape *shape, const AffineSums *sums) {
    const Vec3 middle = scale(1 / sums->count, sums->arm);
    const Mat3 spread = add_outer(sums->arm_by_arm, scale(-1, sums->arm), middle);
    const Mat3 moment = add_outer(sums->value_by_arm, scale(-1, sums->value), middle);
    Quartet values;
    for (int k = 0; k < MASSES; k++)
        values.at[k] =
            add_scaled(apply(moment, solve_symmetric(spread, sub(shape->arms.at[k], middle))),
                       1 / sums->count, sums->value);
    return values;
}

// Gives a rigid body's masses the values of the affine field through its vertices'.
static void fit_masses(Scope *scratch, const Model *model, const Body *body, Vec3 *field) {
    const Index count = body->piece.component_total;
    AffineSums *sums = NEW(scratch, AffineSums, count);
    for (Index node = body->first_node; node < body->end_node; node++) {
        AffineSums *sum = &sums[model_component(model, node)];
        const Vec3 arm = sub(model->placed[node], part_at(model, node)->shape.center);
        *sum = (AffineSums){sum->count + 1, add(sum->arm, arm), add(sum->value, field[node]),
                            add_outer(sum->arm_by_arm, arm, arm),
                            add_outer(sum->value_by_arm, field[node], arm)};
    }
    TEAM_SUM(model->team, sums, count);
    EACH_PART_HERE (model, body, p)
        part_set(&body->parts[p], field, affine_fit(&body->parts[p].shape, &sums[p]));
}

static void copy_body(const Body *body, const Vec3 *from, Vec3 *to) {
    memcpy(to + body->first_node, from + body->first_node,
           (size_t)(body->end_of_packs - body->first_node) * sizeof(Vec3));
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
        fit_masses(scratch, model, body, field);
        rigids_start(model, &near, false);
        team_agree(model->team, scratch);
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
