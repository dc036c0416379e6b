#include "base/symmetric.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

static void rotate(double *one, double *other, double cosine, double sine) {
    const double first = *one;
    *one = cosine * first - sine * *other;
    *other = sine * first + cosine * *other;
}

// False if the entry is nothing beside the diagonal already.
static bool annul(Symmetric *m, Eigen *eigen, int p, int q) {
    if (!(fabs(m->at[p][q]) > DBL_EPSILON * sqrt(fabs(m->at[p][p] * m->at[q][q]))))
        return false;
    const double cotangent = (m->at[q][q] - m->at[p][p]) / (2 * m->at[p][q]);
    const double tangent = copysign(1, cotangent) / (fabs(cotangent) + hypot(cotangent, 1));
    const double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    for (int k = 0; k < m->size; k++) {
        rotate(&m->at[p][k], &m->at[q][k], cosine, sine);
        rotate(&eigen->vectors[p][k], &eigen->vectors[q][k], cosine, sine);
    }
    for (int k = 0; k < m->size; k++)
        rotate(&m->at[k][p], &m->at[k][q], cosine, sine);
    m->at[p][q] = m->at[q][p] = 0;
    return true;
}

// Jacobi's method.
Eigen symmetric_eigen(Symmetric matrix) {
    enum { MOST_SWEEPS = 30 };
    Eigen eigen = {0};
    for (int k = 0; k < matrix.size; k++)
        eigen.vectors[k][k] = 1;
    bool has_turned = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && has_turned; sweep++) {
        has_turned = false;
        for (int p = 0; p < matrix.size; p++)
            for (int q = p + 1; q < matrix.size; q++)
                has_turned |= annul(&matrix, &eigen, p, q);
    }
    for (int k = 0; k < matrix.size; k++)
        eigen.values[k] = matrix.at[k][k];
    return eigen;
}

Mat3 symmetric_power(Mat3 matrix, double power) {
    Symmetric copy = {3};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            copy.at[i][j] = (matrix.row[i].at[j] + matrix.row[j].at[i]) / 2;
    const Eigen eigen = symmetric_eigen(copy);
    Mat3 result = diagonal(0);
    for (int k = 0; k < 3; k++) {
        const Vec3 axis = vec3(eigen.vectors[k][0], eigen.vectors[k][1], eigen.vectors[k][2]);
        if (eigen.values[k] > 1e-14 * fabs(matrix_trace(matrix)))
            result = add_outer(result, scale(pow(eigen.values[k], power), axis), axis);
    }
    return result;
}
