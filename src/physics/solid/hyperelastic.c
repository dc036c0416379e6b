#include "physics/solid/hyperelastic.h"

#include "physics/solid/principal.h"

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

void hyperelastic_convex_blocks(const Batch *batch, const Deformation *d, Blocks *blocks) {
    const PrincipalAxes axes = principal_axes(d->H);
    principal_blocks(batch, &axes, principal_tangent(&d->law, axes.stretch), true, blocks);
}
