// With T linear in time over a step h, and x = h/τ, exactly
//
//   H' = e H + (m − e) T + (1 − m) T',   e = exp(−x), m = (1 − e)/x.
//
// The last summand only lowers the shear modulus, and the others are a fixed stress. So a step has
// a potential, and a symmetric tangent.
#include "physics/solid/relaxing.h"

#include "base/wide_math.h"
#include "physics/solid/tet.h"

enum { SYMMETRIC_ENTRIES = 6 };
// The memory: what makes the potential the stored energy between steps; T; and each H.
enum { ENERGY_OFFSET, LAST_STRESS, FIRST_TRAIL = LAST_STRESS + SYMMETRIC_ENTRIES };

// T has no limit as a tet is flattened, so beyond this volume ratio it is left as it was.
static const double FLATTEST = 0.01;

static WideMat load_symmetric(const Wide *e) {
    return (WideMat){{{{e[0], e[3], e[4]}}, {{e[3], e[1], e[5]}}, {{e[4], e[5], e[2]}}}};
}

static void store_symmetric(Wide *entries, WideMat m) {
    for (int i = 0; i < 3; i++) {
        entries[i] = m.row[i].at[i];
        entries[3 + i] = m.row[i / 2].at[i == 0 ? 1 : 2];
    }
}

// H' is `fixed` + `fresh` T'.
typedef struct {
    WideMat fixed;
    double fresh;
} Trail;

static Trail trail_of(const Batch *batch, int term) {
    const double x = batch->step / batch->kernel->prony->times[term];
    const double faded = -expm1(-x), mean = x > 0 ? faded / x : 1;
    const WideMat H = load_symmetric(batch->memory + FIRST_TRAIL + SYMMETRIC_ENTRIES * term);
    return (Trail){mat_add_scaled(mat_scale(wide(1 - faded), H), wide(mean - (1 - faded)),
                                  load_symmetric(batch->memory + LAST_STRESS)),
                   1 - mean};
}

static void pass_inward(const Batch *batch, double shear, double bulk, Batch *inner) {
    for (int n = 0; n < 4; n++)
        inner->u[n] = batch->u[n];
    inner->constants = batch->constants;
    inner->kernel = batch->kernel->inner;
    inner->moduli = with_moduli(batch->moduli, shear, bulk);
    inner->mean_stress = batch->mean_stress;
}

// Makes the batch of the softer solid, and gives the fixed stress.
static WideMat soften(const Batch *batch, Batch *inner) {
    const Prony *prony = batch->kernel->prony;
    WideMat stress = {0};
    double left = 1;
    for (int term = 0; term < prony->count; term++) {
        const Trail trail = trail_of(batch, term);
        stress = mat_add_scaled(stress, wide(-prony->shares[term]), trail.fixed);
        left -= prony->shares[term] * trail.fresh;
    }
    pass_inward(batch, left * batch->moduli.mu, bulk_modulus(batch->moduli), inner);
    return stress;
}

typedef struct {
    WideMat F, E; // with small strains, I and sym(H)
} Kinematics;

static Kinematics kinematics_of(const Batch *batch) {
    const WideMat H = tet_field_gradient(batch, batch->u);
    if (batch->kernel->is_small_strain)
        return (Kinematics){mat_identity(), mat_symmetric_part(H)};
    return (Kinematics){mat_add_diagonal(H, wide(1)), green_strain(H)};
}

static Wide relaxing_gradient(const Batch *batch, WideVec *gradient) {
    Batch inner;
    const WideMat S = soften(batch, &inner);
    const Kinematics now = kinematics_of(batch);
    const Wide energy = inner.kernel->gradient(&inner, gradient);
    WideVec more[4];
    tet_spread_stress(batch, mat_product(now.F, S), more);
    for (int n = 0; n < 4; n++)
        gradient[n] = wide_add(gradient[n], more[n]);
    return energy +
           batch->constants[TET_VOLUME] * (mat_dot(S, now.E) + batch->memory[ENERGY_OFFSET]);
}

// A fixed stress adds V gₘ·S gₙ I.
static void relaxing_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    Batch inner;
    WideMat S = soften(batch, &inner);
    inner.kernel->hessian(&inner, convex, blocks);
    if (batch->kernel->is_small_strain)
        return;
    S = mat_scale(batch->constants[TET_VOLUME], convex ? mat_positive_part(S) : S);
    for (int m = 1; m < 4; m++)
        for (int n = m; n < 4; n++)
            blocks->at[m][n] = mat_add_diagonal(
                blocks->at[m][n], wide_dot(tet_shape(batch, m), mat_apply(S, tet_shape(batch, n))));
    balance_blocks(4, blocks);
}

static WideMat relaxing_stress(const Batch *batch) {
    Batch inner;
    const WideMat S = soften(batch, &inner);
    return mat_add_scaled(inner.kernel->tensors[TENSOR_STRESS](&inner), wide(1),
                          cauchy_of_second_piola(kinematics_of(batch).F, S));
}

// J F⁻¹ σ F⁻ᵀ
static WideMat shape_stress(const Batch *shape, WideMat F, WideMat last) {
    const WideMat cofactor = mat_cofactor(F), cauchy = shape->kernel->tensors[TENSOR_STRESS](shape);
    const Wide J = mat_determinant(F);
    WideMat T =
        mat_scale(1 / J, mat_product(mat_transpose(cofactor), mat_product(cauchy, cofactor)));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            T.row[i].at[j] = wide_select(J > FLATTEST, T.row[i].at[j], last.row[i].at[j]);
    return T;
}

// A term stores g |T − H|² times the compliance that the shape's energy has by T. That is exact at
// small strain, and at any before it has begun to relax and after it has ended.
static void relaxing_remember(const Batch *batch, Wide *memory) {
    const Prony *prony = batch->kernel->prony;
    const Kinematics now = kinematics_of(batch);
    const double mu = batch->moduli.mu;
    Batch shape;
    pass_inward(batch, mu, 0, &shape);
    shape.mean_stress = wide(0);
    WideVec unused[4];
    const Wide energy = shape.kernel->gradient(&shape, unused) / batch->constants[TET_VOLUME];
    const WideMat T = shape_stress(&shape, now.F, load_symmetric(batch->memory + LAST_STRESS));
    const Wide squared = mat_dot(T, T);
    const Wide compliance =
        wide_select(squared > 1e-12 * mu * mu,
                    wide_min(wide_max(energy / squared, wide(0)), wide(1 / mu)), wide(0.25 / mu));
    Wide offset = wide(0);
    for (int term = 0; term < prony->count; term++) {
        const Trail trail = trail_of(batch, term);
        const WideMat H = mat_add_scaled(trail.fixed, wide(trail.fresh), T);
        const WideMat lead = mat_add_scaled(T, wide(-1), H);
        offset +=
            prony->shares[term] * (mat_dot(H, now.E) - energy + compliance * mat_dot(lead, lead));
        store_symmetric(memory + FIRST_TRAIL + SYMMETRIC_ENTRIES * term, H);
    }
    store_symmetric(memory + LAST_STRESS, T);
    memory[ENERGY_OFFSET] = offset;
}

Kernel relaxing_kernel(const Kernel *elastic, const Prony *prony) {
    Kernel kernel = {TET_KERNEL(relaxing),
                     .memory_count = FIRST_TRAIL + SYMMETRIC_ENTRIES * prony->count,
                     .remember = relaxing_remember,
                     .inner = elastic,
                     .prony = prony,
                     .is_small_strain = elastic->is_small_strain};
    kernel.constant_count += kernel.memory_count;
    return kernel;
}
