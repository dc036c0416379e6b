#include "physics/solid/tet.h"

#include "base/wide_math.h"

void tet_prepare(const double *parameters, const RestShape *rest, double *constants) {
    (void)parameters;
    const Vec3 *at = rest->at;
    const Vec3 edge[3] = {sub(at[1], at[0]), sub(at[2], at[0]), sub(at[3], at[0])};
    const double determinant = dot(edge[0], cross(edge[1], edge[2]));
    for (int n = 0; n < 3; n++)
        store_vector(constants + 3 * n,
                     scale(1 / determinant, cross(edge[(n + 1) % 3], edge[(n + 2) % 3])));
    constants[TET_VOLUME] = determinant / 6;
}

Wide tet_strain(const Batch *batch) {
    return stretch_less_one(
        mat_largest_eigenvalue(green_strain(tet_field_gradient(batch, batch->u))));
}
