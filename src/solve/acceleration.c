#include "solve/acceleration.h"

#include "model/constraints/constraints.h"
#include "model/inertia.h"

// The lumped mass is within a factor of about 5 of the consistent one on any mesh, so CG with it
// gains a digit in a few iterations.
enum { MOST_ITERATIONS = 200 };

static void keep_free(const Model *model, Vec3 *field) {
    constraints_keep_free(model->constraints, field);
    for (Index node = 0; node < model->layout->owned; node++)
        if (!has_consistent_mass(model_body(model, node)))
            field[node] = vec3(0, 0, 0);
}

// Of x and y, which may be over the lumped mass.
static double overlap(const Model *model, const Vec3 *x, const Vec3 *y, bool per_mass) {
    double sum = 0;
    for (Index node = 0; node < model->layout->owned; node++)
        sum += dot(x[node], y[node]) / (per_mass ? model->mass[node] : 1);
    return team_total(model->team, sum);
}

void settle_acceleration(const Model *model, const Vec3 *imbalance, Vec3 *a) {
    if (!inertia_has_excess(model))
        return;
    const Index owned = model->layout->owned;
    Scope *scratch = scope_open(model->scope);
    Vec3 *residual = inertia_times(scratch, model, a), *direction = model_field(scratch, model);
    for (Index node = 0; node < owned; node++)
        residual[node] = scale(-1, add(residual[node], imbalance[node]));
    keep_free(model, residual);
    double size = overlap(model, residual, residual, true), before = INFINITY;
    const double goal = 1e-28 * size;
    for (int k = 0; k < MOST_ITERATIONS && size > goal; k++) {
        for (Index node = 0; node < owned; node++)
            direction[node] = add_scaled(scale(1 / model->mass[node], residual[node]),
                                         size / before, direction[node]);
        Scope *iteration = scope_open(scratch);
        Vec3 *product = inertia_times(iteration, model, direction);
        keep_free(model, product);
        const double share = size / overlap(model, direction, product, false);
        for (Index node = 0; node < owned; node++) {
            a[node] = add_scaled(a[node], share, direction[node]);
            residual[node] = add_scaled(residual[node], -share, product[node]);
        }
        scope_close(iteration);
        before = size;
        size = overlap(model, residual, residual, true);
    }
    scope_close(scratch);
}
