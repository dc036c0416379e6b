// Products with a block matrix.
#include "parallel/block_matrix.h"

#include "base/loop.h"
#include "base/wide.h"
#include "parallel/petsc_calls.h"

typedef struct {
    const BlockMatrix *matrix;
    const Vec3 *x;
    Vec3 *y;
} Product;

// Copies the owned nodes' values to where the halo can complete them, and gives that place.
static Vec3 *spread_out(const BlockMatrix *matrix, const Vec3 *x) {
    for (Index node = 0; node < matrix->layout->owned; node++)
        matrix->spread[node] = x[node];
    return matrix->spread;
}

void matrix_add_product(const BlockMatrix *matrix, double factor, const Vec3 *x, Vec3 *y) {
    if (matrix_outreaches_layout(matrix)) {
        halo_share(&matrix->halo, sizeof(Vec3), spread_out(matrix, x));
        x = matrix->spread;
    }
    for (const MatrixPart *part = matrix->parts; part < matrix->parts + matrix->part_count; part++)
        for (Index row = 0; row < matrix->layout->owned; row++)
            for (Index k = part->first[row]; k < part->first[row + 1]; k++)
                y[row] =
                    add_scaled(y[row], factor, block_apply(&part->blocks[k], x[part->columns[k]]));
}

// A column fills three lanes of four. The last is read one number early, to stay in the block.
static void multiply_rows(const void *context, Index begin, Index end) {
    enum { BYTES_AHEAD = 1024 };
    const Product *product = context;
    const MatrixPart *parts = product->matrix->parts;
    for (Index row = begin; row < end; row++) {
        Wide first = {0}, second = {0}, third = {0};
        for (const MatrixPart *part = parts; part < parts + product->matrix->part_count; part++)
            for (Index k = part->first[row]; k < part->first[row + 1]; k++) {
                const Vec3 *x = &product->x[part->columns[k]];
                const double *numbers = (const double *)&part->blocks[k];
                __builtin_prefetch((const char *)numbers + BYTES_AHEAD);
                first += x->x * wide_load(numbers);
                second += x->y * wide_load(numbers + 3);
                third += x->z * wide_load(numbers + 5);
            }
        const Wide sum = first + second;
        product->y[row] = vec3(sum[0] + third[1], sum[1] + third[2], sum[2] + third[3]);
    }
}

static PetscErrorCode multiply(Mat shell, Vec x, Vec y) {
    const BlockMatrix *matrix;
    const PetscScalar *input;
    PetscScalar *output;
    PetscCall(MatShellGetContext(shell, &matrix));
    PetscCall(VecGetArrayRead(x, &input));
    PetscCall(VecGetArrayWrite(y, &output));
    Product product = {matrix, (const Vec3 *)input, (Vec3 *)output};
    if (matrix->team->size > 1) {
        PetscCall(halo_exchange(&matrix->halo, sizeof(Vec3), spread_out(matrix, product.x)));
        product.x = matrix->spread;
    }
    parallel_for(matrix->threads, matrix->layout->owned, multiply_rows, &product);
    PetscCall(VecRestoreArrayWrite(y, &output));
    return VecRestoreArrayRead(x, &input);
}

static PetscErrorCode get_diagonal(Mat shell, Vec entries) {
    const BlockMatrix *matrix;
    PetscCall(MatShellGetContext(shell, &matrix));
    return MatGetDiagonal(matrix->mat, entries);
}

static void create_shell(BlockMatrix *matrix) {
    Scope *scope = matrix->scope;
    const PetscInt size = 3 * matrix->layout->owned;
    PETSC(scope, MatCreateShell(matrix->team->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE,
                                matrix, &matrix->shell));
    petsc_own(scope, matrix->shell);
    PETSC(scope, MatShellSetOperation(matrix->shell, MATOP_MULT, (void (*)(void))multiply));
    PETSC(scope,
          MatShellSetOperation(matrix->shell, MATOP_MULT_TRANSPOSE, (void (*)(void))multiply));
    PETSC(scope,
          MatShellSetOperation(matrix->shell, MATOP_GET_DIAGONAL, (void (*)(void))get_diagonal));
}

Mat matrix_operator(BlockMatrix *matrix) {
    if (!matrix->shell)
        create_shell(matrix);
    // This tells PETSc that the values have changed.
    PETSC(matrix->scope, MatAssemblyBegin(matrix->shell, MAT_FINAL_ASSEMBLY));
    PETSC(matrix->scope, MatAssemblyEnd(matrix->shell, MAT_FINAL_ASSEMBLY));
    return matrix->shell;
}
