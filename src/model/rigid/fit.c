#include "model/rigid/fit.h"

// Over a part's vertices, with their arms from its centre.
typedef struct {
    double count;
    Vec3 arm, value;
    Mat3 arm_by_arm, value_by_arm;
} Sums;

static Vec3 arm_of(const Model *model, Index node) {
    return sub(model->placed[node], part_at(model, node)->shape.center);
}

static const Sums *sum_parts(Scope *scope, const Model *model, const Body *body,
                             const Vec3 *field) {
    Sums *sums = NEW(scope, Sums, body->piece.component_total);
    for (Index node = body->first_node; node < body->end_node; node++) {
        Sums *sum = &sums[model_component(model, node)];
        const Vec3 arm = arm_of(model, node);
        *sum = (Sums){sum->count + 1, add(sum->arm, arm), add(sum->value, field[node]),
                      add_outer(sum->arm_by_arm, arm, arm),
                      add_outer(sum->value_by_arm, field[node], arm)};
    }
    TEAM_SUM(model->team, sums, body->piece.component_total);
    return sums;
}

static Vec3 mean_arm(const Sums *sums) {
    return scale(1 / sums->count, sums->arm);
}

// The fit at `arm` is Σ (1/n + lean · (armᵢ − mean)) valueᵢ.
static Vec3 lean_to(const Sums *sums, Vec3 arm) {
    const Mat3 spread = add_outer(sums->arm_by_arm, scale(-1, sums->arm), mean_arm(sums));
    return solve_symmetric(spread, sub(arm, mean_arm(sums)));
}

void rigid_fit_masses(Scope *scratch, const Model *model, const Body *body, Vec3 *field) {
    const Sums *all = sum_parts(scratch, model, body, field);
    EACH_PART_HERE (model, body, p) {
        const Sums *sums = &all[p];
        const RigidPart *part = &body->parts[p];
        const Mat3 moment = add_outer(sums->value_by_arm, scale(-1, sums->value), mean_arm(sums));
        for (int k = 0; k < MASSES; k++)
            field[part->home.node + k] = add_scaled(
                apply(moment, lean_to(sums, part->shape.arms.at[k])), 1 / sums->count, sums->value);
    }
}

const double *rigid_vertex_masses(Scope *scope, const Model *model, const Body *body) {
    const Sums *all = sum_parts(scope, model, body, model->placed);
    double *masses = NEW(scope, double, body->end_node - body->first_node);
    for (Index node = body->first_node; node < body->end_node; node++) {
        const Sums *sums = &all[model_component(model, node)];
        masses[node - body->first_node] =
            part_at(model, node)->mass *
            (1 / sums->count +
             dot(lean_to(sums, vec3(0, 0, 0)), sub(arm_of(model, node), mean_arm(sums))));
    }
    return masses;
}
