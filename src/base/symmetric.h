// Small symmetric matrices.
#pragma once

#include "base/vec3.h"

enum { SYMMETRIC_SIZE = 6 };

typedef struct {
    int size;
    double at[SYMMETRIC_SIZE][SYMMETRIC_SIZE];
} Symmetric;

// In no order. Row k of `vectors` goes with values[k]; they are orthonormal.
typedef struct {
    double values[SYMMETRIC_SIZE], vectors[SYMMETRIC_SIZE][SYMMETRIC_SIZE];
} Eigen;

Eigen symmetric_eigen(Symmetric matrix);

// Of a matrix that is symmetric and has no negative eigenvalue. Those that are zero but for
// round-off stay zero, so the power −1 is the pseudo-inverse, and 0 projects onto the range.
Mat3 symmetric_power(Mat3 matrix, double power);
