#include "solve/linear/block_cholesky.h"

#include "base/wide.h"
#include "solve/linear/elimination.h"

// Rows and columns of the factor L count in the order of elimination. Each column starts with its
// diagonal block, which is kept inverted.
struct BlockCholesky {
    Index size;
    Buckets pattern;
    Elimination elimination;
    Buckets columns_of_row; // rising, and so with the diagonal last
    Block6 *blocks;
    Index *next;  // of each column: its first block that has not yet updated a later column
    Index *place; // of each row's block in the column at work
    double (*values)[BLOCK_SIDE];
};

typedef double Half __attribute__((vector_size(16)));

typedef struct {
    Wide head;
    Half tail;
} Six;

ALWAYS_INLINE Six six_from(const double *numbers) {
    Half tail;
    memcpy(&tail, numbers + LANES, sizeof tail);
    return (Six){wide_load(numbers), tail};
}

ALWAYS_INLINE void six_store(double *numbers, Six six) {
    wide_store(numbers, six.head);
    const Half tail = six.tail;
    memcpy(numbers + LANES, &tail, sizeof tail);
}

// sum − block × weights, for weights that lie `stride` apart.
ALWAYS_INLINE Six less_product(Six sum, const Block6 *block, const double *weights, int stride) {
#pragma GCC unroll 6
    for (int k = 0; k < BLOCK_SIDE; k++) {
        const Six column = six_from(block->column[k]);
        sum.head -= weights[stride * k] * column.head;
        sum.tail -= weights[stride * k] * column.tail;
    }
    return sum;
}

// c −= a bᵀ
ALWAYS_INLINE void subtract_outer(Block6 *restrict c, const Block6 *restrict a,
                                  const Block6 *restrict b) {
#pragma GCC unroll 6
    for (int j = 0; j < BLOCK_SIDE; j++)
        six_store(c->column[j],
                  less_product(six_from(c->column[j]), a, (const double *)b + j, BLOCK_SIDE));
}

BlockCholesky *block_cholesky_create(Scope *scope, Index rows, Buckets pattern) {
    const Elimination elimination = plan_elimination(scope, rows, pattern);
    const Buckets filled = elimination.filled;
    Scope *scratch = scope_open(scope);
    Pair *pairs = NEW(scratch, Pair, filled.first[rows]);
    for (Index j = 0; j < rows; j++)
        for (Index k = filled.first[j]; k < filled.first[j + 1]; k++)
            pairs[k] = (Pair){filled.values[k], j};
    const BlockCholesky self = {rows,
                                pattern,
                                elimination,
                                sort_into_buckets(scope, pairs, filled.first[rows], rows),
                                NEW(scope, Block6, filled.first[rows]),
                                NEW(scope, Index, rows),
                                NEW(scope, Index, rows),
                                scope_allocate(scope, (size_t)rows, sizeof(double[BLOCK_SIDE]))};
    scope_close(scratch);
    return COPY(scope, &self, 1);
}

// The column of a symmetric matrix is its row, transposed.
static void load_column(const BlockCholesky *self, Index j, const Block6 *given) {
    const Buckets filled = self->elimination.filled;
    for (Index k = filled.first[j]; k < filled.first[j + 1]; k++) {
        self->place[filled.values[k]] = k;
        self->blocks[k] = (Block6){0};
    }
    const Index row = self->elimination.order[j];
    for (Index k = self->pattern.first[row]; k < self->pattern.first[row + 1]; k++) {
        const Index i = self->elimination.turn_of[self->pattern.values[k]];
        for (int m = 0; m < BLOCK_SIDE && i >= j; m++)
            for (int n = 0; n < BLOCK_SIDE; n++)
                self->blocks[self->place[i]].column[m][n] = given[k].column[n][m];
    }
}

// Replaces a block by the inverse of its own factor. False if it has none.
static bool invert_factor(Block6 *block) {
    Block6 left = *block;
    *block = (Block6){0};
    for (int j = 0; j < BLOCK_SIDE; j++)
        block->column[j][j] = 1;
    for (int j = 0; j < BLOCK_SIDE; j++) {
        if (!(left.column[j][j] > 0))
            return false;
        const double per_root = 1 / sqrt(left.column[j][j]);
        for (int i = j; i < BLOCK_SIDE; i++)
            left.column[j][i] *= per_root;
        for (int k = 0; k <= j; k++)
            block->column[k][j] *= per_root;
        for (int i = j + 1; i < BLOCK_SIDE; i++) {
            for (int k = j + 1; k <= i; k++)
                left.column[k][i] -= left.column[j][i] * left.column[j][k];
            for (int k = 0; k <= j; k++)
                block->column[k][i] -= left.column[j][i] * block->column[k][j];
        }
    }
    return true;
}

bool block_cholesky_factor(const BlockCholesky *self, const Block6 *blocks) {
    const Buckets filled = self->elimination.filled, earlier = self->columns_of_row;
    Block6 *factor = self->blocks;
    for (Index j = 0; j < self->size; j++) {
        load_column(self, j, blocks);
        for (Index e = earlier.first[j]; e < earlier.first[j + 1] - 1; e++) {
            const Index column = earlier.values[e], top = self->next[column]++;
            for (Index k = top; k < filled.first[column + 1]; k++)
                subtract_outer(&factor[self->place[filled.values[k]]], &factor[k], &factor[top]);
        }
        Block6 *pivot = &factor[filled.first[j]];
        if (!invert_factor(pivot))
            return false;
        self->next[j] = filled.first[j] + 1;
        for (Index k = self->next[j]; k < filled.first[j + 1]; k++) {
            Block6 negated = {0};
            subtract_outer(&negated, &factor[k], pivot);
            for (int m = 0; m < BLOCK_SIDE; m++)
                for (int n = 0; n < BLOCK_SIDE; n++)
                    factor[k].column[m][n] = -negated.column[m][n];
        }
    }
    return true;
}

static void solve_lower(const BlockCholesky *self, Index j) {
    const Buckets filled = self->elimination.filled;
    const Six negated = less_product((Six){0}, &self->blocks[filled.first[j]], self->values[j], 1);
    double own[BLOCK_SIDE];
    six_store(own, (Six){-negated.head, -negated.tail});
    memcpy(self->values[j], own, sizeof own);
    for (Index k = filled.first[j] + 1, end = filled.first[j + 1]; k < end; k++) {
        double *other = self->values[filled.values[k]];
        six_store(other, less_product(six_from(other), &self->blocks[k], own, 1));
    }
}

static void solve_upper(const BlockCholesky *self, Index j) {
    const Buckets filled = self->elimination.filled;
    Six sums[BLOCK_SIDE] = {0};
    for (Index k = filled.first[j + 1] - 1; k > filled.first[j]; k--) {
        const Six other = six_from(self->values[filled.values[k]]);
#pragma GCC unroll 6
        for (int m = 0; m < BLOCK_SIDE; m++) {
            const Six column = six_from(self->blocks[k].column[m]);
            sums[m].head += column.head * other.head;
            sums[m].tail += column.tail * other.tail;
        }
    }
    double rest[BLOCK_SIDE];
#pragma GCC unroll 6
    for (int m = 0; m < BLOCK_SIDE; m++)
        rest[m] = self->values[j][m] - (wide_sum(sums[m].head) + sums[m].tail[0] + sums[m].tail[1]);
    const Block6 *pivot = &self->blocks[filled.first[j]];
    for (int m = 0; m < BLOCK_SIDE; m++) {
        double sum = 0;
        for (int n = m; n < BLOCK_SIDE; n++)
            sum += pivot->column[m][n] * rest[n];
        self->values[j][m] = sum;
    }
}

void block_cholesky_solve(const BlockCholesky *self, double *values) {
    const Index *order = self->elimination.order;
    for (Index j = 0; j < self->size; j++)
        memcpy(self->values[j], values + BLOCK_SIDE * order[j], sizeof self->values[j]);
    for (Index j = 0; j < self->size; j++)
        solve_lower(self, j);
    for (Index j = self->size - 1; j >= 0; j--) {
        solve_upper(self, j);
        memcpy(values + BLOCK_SIDE * order[j], self->values[j], sizeof self->values[j]);
    }
}
