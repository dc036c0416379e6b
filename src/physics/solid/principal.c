#include "physics/solid/principal.h"

#include "base/wide_math.h"

// One of two axes that change places turns round, which keeps the frame right-handed.
ALWAYS_INLINE void put_larger_first(WideVec *values, WideMat *axes, int i, int j) {
    const WideMask swaps = values->at[i] < values->at[j];
    const Wide value = values->at[i];
    const WideVec axis = axes->row[i];
    values->at[i] = wide_select(swaps, values->at[j], value);
    values->at[j] = wide_select(swaps, value, values->at[j]);
    axes->row[i] = wide_choose(swaps, axes->row[j], axis);
    axes->row[j] = wide_choose(swaps, wide_scale(wide(-1), axis), axes->row[j]);
}

// A vector that is not much shorter than the unit vector a, and across it.
ALWAYS_INLINE WideVec any_across(WideVec a) {
    return wide_choose(wide_abs(a.at[0]) > 0.5, (WideVec){{-a.at[1], a.at[0], wide(0)}},
                       (WideVec){{wide(0), -a.at[2], a.at[1]}});
}

PrincipalAxes principal_axes(WideMat H) {
    const double tiny = 1e-20; // a square
    PrincipalAxes axes;
    WideVec E = mat_eigen(green_strain(H), &axes.right);
    put_larger_first(&E, &axes.right, 0, 1);
    put_larger_first(&E, &axes.right, 1, 2);
    put_larger_first(&E, &axes.right, 0, 1);
    WideVec image[3], *left = axes.left.row;
    for (int i = 0; i < 3; i++)
        image[i] = mat_apply(mat_add_diagonal(H, wide(1)), axes.right.row[i]);
    left[0] = wide_normalized(
        wide_choose(wide_dot(image[0], image[0]) < tiny, axes.right.row[0], image[0]));
    const WideVec normal = wide_cross(left[0], image[1]);
    left[2] =
        wide_normalized(wide_choose(wide_dot(normal, normal) < tiny, any_across(left[0]), normal));
    left[1] = wide_cross(left[2], left[0]);
    for (int i = 0; i < 3; i++) {
        axes.stretch[i] = wide_dot(left[i], image[i]);
        axes.strain[i] =
            wide_select(axes.stretch[i] > 0.5, stretch_less_one(E.at[i]), axes.stretch[i] - 1);
    }
    return axes;
}

static void drop_negative_eigenvalues(PrincipalTangent *tangent) {
    tangent->scaling = mat_positive_part(tangent->scaling);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const Wide shear = wide_max(tangent->same[i][j] + tangent->swapped[i][j], wide(0));
            const Wide turn = wide_max(tangent->same[i][j] - tangent->swapped[i][j], wide(0));
            tangent->same[i][j] = (shear + turn) / 2;
            tangent->swapped[i][j] = (shear - turn) / 2;
        }
}

// The block of two nodes whose shape gradients are p and q, all in the principal axes.
ALWAYS_INLINE WideMat principal_block(const PrincipalTangent *tangent, WideVec p, WideVec q) {
    WideMat block;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            block.row[i].at[j] = tangent->scaling.row[i].at[j] * p.at[i] * q.at[j] +
                                 tangent->swapped[i][j] * p.at[j] * q.at[i];
        for (int j = 0; j < 3; j++)
            block.row[i].at[i] += tangent->same[i][j] * p.at[j] * q.at[j];
    }
    return block;
}

void principal_blocks(const Batch *batch, const PrincipalAxes *axes, PrincipalTangent tangent,
                      bool convex, Blocks *blocks) {
    if (convex)
        drop_negative_eigenvalues(&tangent);
    const WideMat back = mat_scale(batch->constants[TET_VOLUME], mat_transpose(axes->left));
    for (int m = 1; m < 4; m++)
        for (int n = m; n < 4; n++) {
            const WideMat block =
                principal_block(&tangent, mat_apply(axes->right, tet_shape(batch, m)),
                                mat_apply(axes->right, tet_shape(batch, n)));
            blocks->at[m][n] = mat_product(back, mat_product(block, axes->left));
        }
    balance_blocks(4, blocks);
}
