// Takes the held directions out of a block matrix.
#include "base/loop.h"
#include "parallel/block_matrix.h"

typedef struct {
    const BlockMatrix *matrix;
    const Mat3 *const *freedom;
} Holding;

static void project_block(Block *block, const Mat3 *left, const Mat3 *right) {
    const Block before = *block;
    for (int j = 0; j < 3; j++) {
        const Vec3 column = right ? block_apply(&before, right->row[j]) : before.column[j];
        block->column[j] = left ? apply(*left, column) : column;
    }
}

static void hold_rows(const void *context, Index begin, Index end) {
    const BlockMatrix *matrix = ((const Holding *)context)->matrix;
    const Mat3 *const *freedom = ((const Holding *)context)->freedom;
    for (Index row = begin; row < end; row++) {
        Block *own = matrix_diagonal(matrix, row);
        const double stiffness = freedom[row] ? fabs(block_trace(own)) / 3 : 0;
        for (const MatrixPart *part = matrix->parts; part < matrix->parts + matrix->part_count;
             part++)
            for (Index k = part->first[row]; k < part->first[row + 1]; k++)
                if (freedom[row] || freedom[part->columns[k]])
                    project_block(&part->blocks[k], freedom[row], freedom[part->columns[k]]);
        if (freedom[row]) {
            block_add(own, stiffness, diagonal(1));
            block_add(own, -stiffness, *freedom[row]);
        }
    }
}

// The projectors of all the matrix's columns.
static const Mat3 *const *share_freedom(Scope *scope, const BlockMatrix *matrix,
                                        const Mat3 *const *freedom) {
    typedef struct {
        Mat3 projector;
        int64_t is_held;
    } Freedom;
    const Index count = matrix_column_count(matrix);
    Freedom *shared = NEW(scope, Freedom, count);
    for (Index node = 0; node < matrix->layout->owned; node++)
        if (freedom[node])
            shared[node] = (Freedom){*freedom[node], true};
    halo_share(&matrix->halo, sizeof(Freedom), shared);
    const Mat3 **projectors = NEW(scope, const Mat3 *, count);
    for (Index column = 0; column < count; column++)
        projectors[column] = shared[column].is_held ? &shared[column].projector : NULL;
    return projectors;
}

void matrix_hold(const BlockMatrix *matrix, const Mat3 *const *freedom) {
    Scope *scratch = scope_open(matrix->scope);
    if (matrix_outreaches_layout(matrix))
        freedom = share_freedom(scratch, matrix, freedom);
    parallel_for(matrix->threads, matrix->layout->owned, hold_rows, &(Holding){matrix, freedom});
    scope_close(scratch);
}
