#include "physics/solid/hyperelastic.h"

#include "base/wide_math.h"

// F = Σ σᵢ leftᵢ rightᵢᵀ with both frames right-handed, so that σ₂ < 0 in an inverted tet.
typedef struct {
    WideMat left, right; // the axes are the rows
    Wide stretch[3];
} PrincipalAxes;

static PrincipalAxes principal_axes(const Deformation *d) {
    PrincipalAxes axes;
    mat_eigen(d->E, &axes.right);
    WideVec image[3], *left = axes.left.row;
    for (int i = 0; i < 3; i++)
        image[i] = mat_apply(d->F, axes.right.row[i]);
    left[0] = wide_normalized(image[0]);
    left[2] = wide_normalized(wide_cross(image[0], image[1]));
    left[1] = wide_cross(left[2], left[0]);
    for (int i = 0; i < 3; i++)
        axes.stretch[i] = wide_dot(left[i], image[i]);
    return axes;
}

// In the principal axes ∂²ψ/∂F² falls apart (Teran et al. 2005) into a 3 × 3 block that couples
// the diagonal entries of δF, and a 2 × 2 block for each pair δF_ij, δF_ji.
typedef struct {
    WideMat scaling;
    Wide same[3][3], swapped[3][3]; // δF_ij with itself, and with δF_ji
} PrincipalTangent;

static PrincipalTangent principal_tangent(const Law *law, const Wide *s) {
    const Wide by_a = law->first[INVARIANT_A], by_b = law->first[INVARIANT_B],
               by_j = law->first[INVARIANT_J];
    Wide slope[3][INVARIANTS];
    for (int i = 0; i < 3; i++) {
        slope[i][INVARIANT_A] = s[i];
        slope[i][INVARIANT_B] = s[i] * (s[i] * s[i] - 1);
        slope[i][INVARIANT_J] = s[(i + 1) % 3] * s[(i + 2) % 3];
    }
    PrincipalTangent tangent = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            Wide scaling = i == j ? by_a + by_b * (3 * s[i] * s[i] - 1) : by_j * s[3 - i - j];
            for (int k = 0; k < INVARIANTS; k++)
                for (int l = 0; l < INVARIANTS; l++)
                    scaling += law->second[k][l] * slope[i][k] * slope[j][l];
            tangent.scaling.row[i].at[j] = scaling;
            if (i != j) {
                tangent.same[i][j] = by_a + by_b * (s[i] * s[i] + s[j] * s[j] - 1);
                tangent.swapped[i][j] = by_b * s[i] * s[j] - by_j * s[3 - i - j];
            }
        }
    return tangent;
}

static void drop_negative_eigenvalues(PrincipalTangent *tangent) {
    WideMat modes;
    const WideVec values = mat_eigen(tangent->scaling, &modes);
    tangent->scaling = (WideMat){0};
    for (int i = 0; i < 3; i++) {
        const WideVec kept = wide_scale(wide_max(values.at[i], wide(0)), modes.row[i]);
        tangent->scaling = mat_add_outer(tangent->scaling, kept, modes.row[i]);
        for (int j = 0; j < 3; j++) {
            const Wide shear = wide_max(tangent->same[i][j] + tangent->swapped[i][j], wide(0));
            const Wide turn = wide_max(tangent->same[i][j] - tangent->swapped[i][j], wide(0));
            tangent->same[i][j] = (shear + turn) / 2;
            tangent->swapped[i][j] = (shear - turn) / 2;
        }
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

void hyperelastic_convex_blocks(const Batch *batch, const Deformation *d, Blocks *blocks) {
    const PrincipalAxes axes = principal_axes(d);
    PrincipalTangent tangent = principal_tangent(&d->law, axes.stretch);
    drop_negative_eigenvalues(&tangent);
    const WideMat back = mat_scale(batch->constants[TET_VOLUME], mat_transpose(axes.left));
    for (int m = 1; m < 4; m++)
        for (int n = m; n < 4; n++) {
            const WideMat block =
                principal_block(&tangent, mat_apply(axes.right, tet_shape(batch, m)),
                                mat_apply(axes.right, tet_shape(batch, n)));
            blocks->at[m][n] = mat_product(back, mat_product(block, axes.left));
        }
    balance_blocks(4, blocks);
}
