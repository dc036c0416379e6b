// Hooke's law in a frame that turns with each tet: ψ = μ |F − R|² + λ/2 tr²(RᵀF − I), R being the
// rotation nearest to F. In the principal stretches that is μ Σ (σᵢ − 1)² + λ/2 (Σ (σᵢ − 1))².
#include "physics/solid/hooke.h"
#include "physics/solid/principal.h"

typedef struct {
    PrincipalAxes axes;
    Wide energy, slopes[3]; // ψ and ∂ψ/∂σᵢ
} Response;

static Response respond(const Batch *batch) {
    Response response = {principal_axes(tet_field_gradient(batch, batch->u))};
    const Wide *strain = response.axes.strain, dilatation = strain[0] + strain[1] + strain[2];
    const double mu = batch->moduli.mu, lambda = batch->moduli.lambda;
    response.energy = (lambda / 2 * dilatation + batch->mean_stress) * dilatation;
    for (int i = 0; i < 3; i++) {
        response.energy += mu * strain[i] * strain[i];
        response.slopes[i] = 2 * mu * strain[i] + lambda * dilatation + batch->mean_stress;
    }
    return response;
}

static WideMat first_piola(const Response *response) {
    WideMat P = {0};
    for (int i = 0; i < 3; i++)
        P = mat_add_outer(P, wide_scale(response->slopes[i], response->axes.left.row[i]),
                          response->axes.right.row[i]);
    return P;
}

static Wide elastic_gradient(const Batch *batch, WideVec *gradient) {
    const Response response = respond(batch);
    tet_spread_stress(batch, first_piola(&response), gradient);
    return batch->constants[TET_VOLUME] * response.energy;
}

// A shear has the stiffness 2μ, and a turn (ψᵢ + ψⱼ)/(σᵢ + σⱼ). Where two stretches cancel, R
// leaps.
static void elastic_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    const Response response = respond(batch);
    const Wide *stretch = response.axes.stretch, *slopes = response.slopes;
    const double shear = 2 * batch->moduli.mu;
    PrincipalTangent tangent = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            tangent.scaling.row[i].at[j] = wide(batch->moduli.lambda + (i == j) * shear);
            if (i == j)
                continue;
            const Wide turn =
                (slopes[i] + slopes[j]) / wide_max(stretch[i] + stretch[j], wide(1e-6));
            tangent.same[i][j] = (shear + turn) / 2;
            tangent.swapped[i][j] = (shear - turn) / 2;
        }
    principal_blocks(batch, &response.axes, tangent, convex, blocks);
}

static WideMat elastic_stress(const Batch *batch) {
    const Response response = respond(batch);
    const WideMat F = mat_add_diagonal(tet_field_gradient(batch, batch->u), wide(1));
    return cauchy_of_first_piola(F, mat_determinant(F), first_piola(&response));
}

static const Kernel elastic = {TET_KERNEL(elastic)};

const MaterialModel corotated_model = {
    .name = "corotated",
    .summary =
        "Hooke's law in a frame that turns with the material: large turns, moderate strains. "
        "Inverted tets recover.",
    HOOKE_SOLID,
    .energies = {{ON_CELLS, &elastic, &finite_strain_damping}},
    .may_invert = true,
};
