#include "solve/spin_rates.h"

#include "model/constraints/constraints.h"

static Vec3 moment_of(const RigidPart *part, const Quartet *arms, const Vec3 *field) {
    const Quartet values = part_values(part, field);
    return rigid_moment(arms, &values);
}

static void set_moment(const RigidPart *part, const Quartet *arms, Vec3 moment, Vec3 *field) {
    const Vec3 spin = rigid_spin_for(arms, sub(moment, moment_of(part, arms, field)));
    for (int k = 0; k < MASSES; k++)
        field[part->home.node + k] = add(field[part->home.node + k], cross(spin, arms->at[k]));
}

const RateMoments *spin_rates_note(Scope *scope, const Model *model, const State *state) {
    RateMoments *moments = NEW(scope, RateMoments, model->own_parts.count);
    for (Index p = 0; p < model->own_parts.count; p++) {
        const RigidPart *part = model->own_parts.items[p];
        const Quartet arms = part_arms(part, state->u);
        moments[p] =
            (RateMoments){moment_of(part, &arms, state->v), moment_of(part, &arms, state->a),
                          moment_of(part, &arms, state->carried)};
    }
    return moments;
}

static Vec3 carried_moment(RateMoments before, Scheme s, Vec3 of_a) {
    const Vec3 mean = add_scaled(scale(1 - s.alpha_f, of_a), s.alpha_f, before.of_a);
    return scale(1 / (1 - s.alpha_m), add_scaled(mean, -s.alpha_m, before.of_carried));
}

static void add_to_carried(const RigidPart *part, double share, State *state) {
    const Quartet a = part_values(part, state->a);
    part_set(part, state->carried, quartet_add(part_values(part, state->carried), share, &a));
}

// What is carried on follows the acceleration as that is made rigid.
void spin_rates_finish(const Model *model, const RateMoments *before, Scheme s, double h,
                       const Vec3 *u, State *state) {
    const double share = (1 - s.alpha_f) / (1 - s.alpha_m);
    for (Index p = 0; p < model->own_parts.count; p++) {
        const RigidPart *part = model->own_parts.items[p];
        const Quartet arms = part_arms(part, u);
        const Vec3 carried = carried_moment(before[p], s, moment_of(part, &arms, state->a));
        const Vec3 mean = add_scaled(scale(1 - s.gamma, before[p].of_carried), s.gamma, carried);
        set_moment(part, &arms, add_scaled(before[p].of_v, h, mean), state->v);
        add_to_carried(part, -share, state);
    }
    constraints_impose_rates(model->constraints, u, state->v, state->a);
    for (Index p = 0; p < model->own_parts.count; p++) {
        const RigidPart *part = model->own_parts.items[p];
        const Quartet arms = part_arms(part, u);
        add_to_carried(part, share, state);
        set_moment(part, &arms, carried_moment(before[p], s, moment_of(part, &arms, state->a)),
                   state->carried);
    }
}
