// Dense matrices, by BLAS and LAPACK. They are stored column by column.
#pragma once

#include "base/diagnostics.h"

// sum += A Aᵀ in and below the diagonal, and a little above it. A has `size` rows. The number of
// threads changes no bit.
void add_gram_of_rows(int threads, int size, int columns, const double *A, double *sum);

// The principal components of vectors that are scaled by `weights`, given their overlaps, which it
// spoils. Column k of `mixtures` gets what the k-th has of each vector, for a length of 1. Gives
// how many stand out from round-off.
int principal_components(Scope *scope, int count, double *overlaps, const double *weights,
                         double *mixtures);
