// Cholesky's factor of a small sparse matrix of 6 × 6 blocks, on one rank.
//
// The coarse problem is factored in each of Newton's iterations, often with a new pattern, and
// solved in each of CG's. At its size a general solver spends most of its time on copies and calls.
#pragma once

#include "base/buckets.h"

#include <stdbool.h>

enum { BLOCK_SIDE = 6 };

typedef struct {
    double column[BLOCK_SIDE][BLOCK_SIDE];
} Block6;

typedef struct BlockCholesky BlockCholesky;

// `pattern` has the columns of each row, is symmetric, and must stay. Time and memory grow with
// the square of `rows`.
BlockCholesky *block_cholesky_create(Scope *scope, Index rows, Buckets pattern);
// With the blocks in the pattern's order. False if the matrix is not positive definite.
bool block_cholesky_factor(const BlockCholesky *self, const Block6 *blocks);
// In place, on six numbers for each row.
void block_cholesky_solve(const BlockCholesky *self, double *values);
