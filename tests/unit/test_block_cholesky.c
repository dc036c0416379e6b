// The factor of 6 × 6 blocks against Gauss's elimination of the dense matrix.
#include "check.h"

#include "solve/linear/block_cholesky.h"
#include "solve/linear/elimination.h"

typedef enum { LOOSE, CHAIN, STAR, SCATTERED, FULL, SHAPES } Shape;

typedef struct {
    Index rows, side;
    Buckets pattern;
    double *dense;
} Matrix;

static double *entry(const Matrix *matrix, Index i, Index j) {
    return &matrix->dense[matrix->side * i + j];
}

static bool joins(Shape shape, Index earlier, Index later) {
    return shape == FULL || (shape == CHAIN && later == earlier + 1) ||
           (shape == STAR && earlier == 0) || (shape == SCATTERED && random_between(0, 1) < 0.06);
}

static Matrix create_matrix(Scope *scope, Index rows, Shape shape) {
    Pairs pairs = {0};
    for (Index i = 0; i < rows; i++) {
        *APPEND(scope, pairs) = (Pair){i, i};
        for (Index j = 0; j < i; j++)
            if (joins(shape, j, i)) {
                *APPEND(scope, pairs) = (Pair){i, j};
                *APPEND(scope, pairs) = (Pair){j, i};
            }
    }
    const Index side = BLOCK_SIDE * rows;
    return (Matrix){rows, side, sort_into_buckets(scope, pairs.items, pairs.count, rows),
                    NEW(scope, double, (side * side))};
}

// Its diagonal dominates, so it is positive definite.
static void draw_entries(const Matrix *matrix) {
    for (Index i = 0; i < matrix->side; i++)
        for (Index k = matrix->pattern.first[i / BLOCK_SIDE];
             k < matrix->pattern.first[i / BLOCK_SIDE + 1]; k++)
            for (int n = 0; n < BLOCK_SIDE; n++) {
                const Index j = BLOCK_SIDE * matrix->pattern.values[k] + n;
                *entry(matrix, i, j) = *entry(matrix, j, i) = random_between(-1, 1);
            }
    for (Index i = 0; i < matrix->side; i++) {
        double sum = 0;
        for (Index j = 0; j < matrix->side; j++)
            sum += fabs(*entry(matrix, i, j));
        *entry(matrix, i, i) = sum;
    }
}

static const Block6 *blocks_of(Scope *scope, const Matrix *matrix) {
    const Buckets pattern = matrix->pattern;
    Block6 *blocks = NEW(scope, Block6, pattern.first[matrix->rows]);
    for (Index row = 0; row < matrix->rows; row++)
        for (Index k = pattern.first[row]; k < pattern.first[row + 1]; k++)
            for (int i = 0; i < BLOCK_SIDE; i++)
                for (int j = 0; j < BLOCK_SIDE; j++)
                    blocks[k].column[j][i] =
                        *entry(matrix, BLOCK_SIDE * row + i, BLOCK_SIDE * pattern.values[k] + j);
    return blocks;
}

static void solve_densely(Scope *scope, Matrix matrix, double *x) {
    matrix.dense = COPY(scope, matrix.dense, matrix.side * matrix.side);
    for (Index pivot = 0; pivot < matrix.side; pivot++)
        for (Index i = pivot + 1; i < matrix.side; i++) {
            const double factor = *entry(&matrix, i, pivot) / *entry(&matrix, pivot, pivot);
            for (Index j = pivot; j < matrix.side && factor != 0; j++)
                *entry(&matrix, i, j) -= factor * *entry(&matrix, pivot, j);
            x[i] -= factor * x[pivot];
        }
    for (Index i = matrix.side - 1; i >= 0; i--) {
        for (Index j = i + 1; j < matrix.side; j++)
            x[i] -= *entry(&matrix, i, j) * x[j];
        x[i] /= *entry(&matrix, i, i);
    }
}

static void check_solve(Scope *scope, const Matrix *matrix, const BlockCholesky *factor) {
    draw_entries(matrix);
    CHECK(block_cholesky_factor(factor, blocks_of(scope, matrix)));
    double *actual = NEW(scope, double, matrix->side), *expected = NEW(scope, double, matrix->side);
    for (Index i = 0; i < matrix->side; i++)
        actual[i] = expected[i] = random_between(-1, 1);
    block_cholesky_solve(factor, actual);
    solve_densely(scope, *matrix, expected);
    for (Index i = 0; i < matrix->side && !failed_checks; i++)
        CHECK_NEAR(actual[i], expected[i], 1e-13);
}

// The diagonal stays positive, but a minor of two rows is negative, and then not a number.
static void check_refusal(Scope *scope, const Matrix *matrix, const BlockCholesky *factor) {
    const Index row = (Index)random_between(0, matrix->rows);
    const Index i = BLOCK_SIDE * row + 1;
    const Index j = BLOCK_SIDE * matrix->pattern.values[matrix->pattern.first[row + 1] - 1] + 5;
    const double spoilers[] = {1.01 * sqrt(*entry(matrix, i, i) * *entry(matrix, j, j)), NAN};
    for (int k = 0; k < COUNT_OF(spoilers); k++) {
        *entry(matrix, i, j) = *entry(matrix, j, i) = spoilers[k];
        CHECK(!block_cholesky_factor(factor, blocks_of(scope, matrix)));
    }
}

static void check_matrix(Scope *parent, Index rows, Shape shape) {
    Scope *scope = scope_open(parent);
    const Matrix matrix = create_matrix(scope, rows, shape);
    const BlockCholesky *factor = block_cholesky_create(scope, rows, matrix.pattern);
    check_solve(scope, &matrix, factor);
    if (rows > 0)
        check_refusal(scope, &matrix, factor);
    check_solve(scope, &matrix, factor);               // a factor that failed leaves nothing behind
    if (rows > 0 && (shape == CHAIN || shape == STAR)) // a tree needs no fill
        CHECK(plan_elimination(scope, rows, matrix.pattern).filled.first[rows] == 2 * rows - 1);
    scope_close(scope);
}

static void all(void *scope) {
    static const Index ROWS[] = {0, 1, 2, 3, 17, 64, 65, 70}; // a word of the graph has 64
    for (Shape shape = 0; shape < SHAPES; shape++)
        for (int k = 0; k < COUNT_OF(ROWS); k++)
            check_matrix(scope, ROWS[k], shape);
}

int main(void) {
    return run_tests(all);
}
