#include "physics/solid/hooke.h"

const Parameter hooke_parameters[] = {
    [YOUNG] = {"young", "force/length²", "Young's modulus", ABOVE_ZERO},
    [POISSON] = {"poisson", "1", "Poisson's ratio", -1, 0.5},
    [DENSITY] = {"density", "mass/length³", "Mass per rest volume", ABOVE_ZERO},
    {0},
};

Moduli hooke_moduli(const double *parameters) {
    const double poisson = parameters[POISSON];
    const double common = parameters[YOUNG] / ((1 + poisson) * (1 - 2 * poisson));
    return (Moduli){(0.5 - poisson) * common, poisson * common};
}

Bulk hooke_bulk(const double *parameters, double edge_length) {
    (void)edge_length;
    return solid_bulk(hooke_moduli(parameters), parameters[DENSITY]);
}

// With fₙ = F gₙ: V (λ fₘ fₙᵀ + μ fₙ fₘᵀ + μ gₘ·gₙ F Fᵀ), and V gₘ·S gₙ I.
void hooke_blocks(const Batch *batch, double factor, WideMat F, WideMat S, Blocks *blocks) {
    const Moduli moduli = batch->moduli;
    const Wide volume = batch->constants[TET_VOLUME];
    const Wide mu = factor * moduli.mu * volume, lambda = factor * moduli.lambda * volume;
    const WideMat left = mat_product(F, mat_transpose(F));
    for (int m = 1; m < 4; m++)
        for (int n = m; n < 4; n++) {
            const WideVec gm = tet_shape(batch, m), gn = tet_shape(batch, n);
            const WideVec fm = mat_apply(F, gm), fn = mat_apply(F, gn);
            WideMat block = mat_scale(mu * wide_dot(gm, gn), left);
            block = mat_add_outer(block, wide_scale(lambda, fm), fn);
            block = mat_add_outer(block, wide_scale(mu, fn), fm);
            blocks->at[m][n] = mat_add_diagonal(block, volume * wide_dot(gm, mat_apply(S, gn)));
        }
    balance_blocks(4, blocks);
}

ALWAYS_INLINE WideMat viscous_stress(const Batch *batch, WideMat F) {
    const WideMat rate = tet_field_gradient(batch, batch->v);
    const WideMat halfway = mat_add_scaled(F, wide(-batch->step / 2), rate);
    return hooke_stress(batch, batch->damping,
                        mat_symmetric_part(mat_product(mat_transpose(halfway), rate)));
}

static Wide damping_gradient(const Batch *batch, WideVec *gradient) {
    const WideMat F = mat_add_diagonal(tet_field_gradient(batch, batch->u), wide(1));
    tet_spread_stress(batch, mat_product(F, viscous_stress(batch, F)), gradient);
    return wide(0);
}

static void damping_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    const WideMat F = mat_add_diagonal(tet_field_gradient(batch, batch->u), wide(1));
    hooke_blocks(batch, batch->damping * batch->velocity_rate, F,
                 convex ? (WideMat){0} : viscous_stress(batch, F), blocks);
}

static WideMat damping_stress(const Batch *batch) {
    const WideMat F = mat_add_diagonal(tet_field_gradient(batch, batch->u), wide(1));
    return cauchy_of_second_piola(F, viscous_stress(batch, F));
}

const Kernel finite_strain_damping = {4, FUNCTIONS(damping), .reads_velocity = true,
                                      .tensors[TENSOR_STRESS] = damping_stress};
