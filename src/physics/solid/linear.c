// Linear elasticity: ψ = ε : C : ε / 2 with ε = sym(H).
#include "physics/solid/hooke.h"

ALWAYS_INLINE WideMat small_strain(const Batch *batch, const WideVec *field) {
    return mat_symmetric_part(tet_field_gradient(batch, field));
}

static WideMat elastic_stress(const Batch *batch) {
    return hooke_stress(lame(batch->parameters), small_strain(batch, batch->u));
}

static Wide elastic_gradient(const Batch *batch, WideVec *gradient) {
    const WideMat strain = small_strain(batch, batch->u);
    const WideMat stress = hooke_stress(lame(batch->parameters), strain);
    tet_spread_stress(batch, stress, gradient);
    return batch->constants[TET_VOLUME] * mat_dot(stress, strain) / 2;
}

static void elastic_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    (void)convex;
    hooke_blocks(batch, 1, mat_identity(), (WideMat){0}, blocks);
}

static Wide damping_gradient(const Batch *batch, WideVec *gradient) {
    const WideMat stress = hooke_stress(lame(batch->parameters), small_strain(batch, batch->v));
    tet_spread_stress(batch, mat_scale(wide(batch->damping), stress), gradient);
    return wide(0);
}

static void damping_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    (void)convex;
    hooke_blocks(batch, batch->damping * batch->velocity_rate, mat_identity(), (WideMat){0},
                 blocks);
}

static const Kernel elastic = TET_KERNEL(elastic_gradient, elastic_hessian, elastic_stress, NULL);
static const Kernel damping = {
    .nodes = 4, .gradient = damping_gradient, .hessian = damping_hessian, .reads_velocity = true};

const MaterialModel linear_model = {
    .name = "linear",
    .summary = "Hooke's law in the small strain. Right only while nothing turns by more than a few "
               "degrees.",
    .type = BODY_SOLID,
    .parameters = hooke_parameters,
    .energies = {{ON_CELLS, &elastic, &damping}},
    .bulk = hooke_bulk,
    .small_turns = true,
};
