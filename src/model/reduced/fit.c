// A motion that is given at a reduced body's vertices: the frame that fits it best, and then the q
// that fit what is left.
#include "model/reduced/reduced.h"

// The values at the parts' nodes that fit the vertices' `wanted`, less `given`, in least squares.
static const Vec3 *fit(Scope *scope, const Model *model, const Vec3 *u, const Vec3 *wanted,
                       const Vec3 *given) {
    Vec3 *sums = model_field(scope, model);
    EACH_REDUCED (model, body)
        for (Index node = body->first_node; node < body->end_node; node++)
            sums[node] = scale(body->reduction->weights[node - body->first_node],
                               sub(wanted[node], given[node]));
    reduced_gather(model, u, sums);
    EACH_REDUCED (model, body)
        for (Index node = body->end_node; node < body->end_of_packs; node++)
            sums[node] = scale(1 / model->mass[node], sums[node]);
    return sums;
}

static void make_frame_rigid(const RigidPart *part, const Vec3 *u, const Vec3 *fitted,
                             Vec3 *field) {
    const Quartet values = part_values(part, fitted), pose = part_values(part, u);
    if (field == u) {
        part_set(part, field, rigid_nearest(&part->shape, &values));
        return;
    }
    const Quartet arms = rigid_arms(&part->shape, &pose);
    const Vec3 spin = rigid_spin(&arms, &values);
    for (int k = 0; k < MASSES; k++)
        field[part->home.node + k] = add(quartet_mean(&values), cross(spin, arms.at[k]));
}

void reduced_fit(const Model *model, Vec3 *u, Vec3 *field) {
    if (!scene_reduces(model->scene))
        return;
    Scope *scratch = scope_open(model->scope);
    const Vec3 *wanted = COPY(scratch, field, model->layout->owned);
    EACH_REDUCED (model, body)
        for (Index node = body->first_node; node < body->end_of_packs; node++)
            field[node] = vec3(0, 0, 0);
    const Vec3 *frames = fit(scratch, model, u, wanted, field);
    EACH_OWN_PART (model, part)
        if (is_reduced(model_body(model, part->home.node)))
            make_frame_rigid(part, u, frames, field);
    reduced_spread(model, u, field);
    const Vec3 *modes = fit(scratch, model, u, wanted, field);
    EACH_REDUCED (model, body)
        for (Index node = body->end_of_points; node < body->end_of_packs; node++)
            field[node] = modes[node];
    reduced_spread(model, u, field);
    scope_close(scratch);
}
