// Linear elasticity: ψ = ε : C : ε / 2 with ε = sym(H).
#include "physics/solid/hooke.h"

ALWAYS_INLINE WideMat small_strain(const Batch *batch, const WideVec *field) {
    return mat_symmetric_part(tet_field_gradient(batch, field));
}

static WideMat elastic_stress(const Batch *batch) {
    return hooke_stress(batch, 1, small_strain(batch, batch->u));
}

static Wide elastic_gradient(const Batch *batch, WideVec *gradient) {
    const WideMat strain = small_strain(batch, batch->u);
    const WideMat stress = hooke_stress(batch, 1, strain);
    tet_spread_stress(batch, stress, gradient);
    return batch->constants[TET_VOLUME] *
           (mat_dot(stress, strain) + batch->mean_stress * mat_trace(strain)) / 2;
}

static void elastic_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    (void)convex;
    hooke_blocks(batch, 1, mat_identity(), (WideMat){0}, blocks);
}

static WideMat damping_stress(const Batch *batch) {
    return hooke_stress(batch, batch->damping, small_strain(batch, batch->v));
}

static Wide damping_gradient(const Batch *batch, WideVec *gradient) {
    tet_spread_stress(batch, damping_stress(batch), gradient);
    return wide(0);
}

static void damping_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    (void)convex;
    hooke_blocks(batch, batch->damping * batch->velocity_rate, mat_identity(), (WideMat){0},
                 blocks);
}

static const Kernel elastic = {TET_KERNEL(elastic), .is_small_strain = true};
static const Kernel damping = {4, FUNCTIONS(damping), .reads_velocity = true,
                               .tensors[TENSOR_STRESS] = damping_stress};

const MaterialModel linear_model = {
    .name = "linear",
    .summary = "Hooke's law in the small strain. Right only while nothing turns by more than a few "
               "degrees.",
    HOOKE_SOLID,
    .energies = {{ON_CELLS, &elastic, &damping}},
    .is_polynomial = true,
    .small_turns = true,
};
