#include "solve/linear/patch_operator.h"

#include "parallel/petsc_calls.h"

struct PatchOperator {
    Scope *scope;
    PatchBasis *basis;
    BlockMatrix *matrix;
    Mat plain, shell;
    Vec moved, residual;
};

static PetscErrorCode multiply(Mat shell, Vec x, Vec y) {
    const PatchOperator *self;
    PetscScalar *p, *q;
    PetscCall(MatShellGetContext(shell, &self));
    PetscCall(VecCopy(x, self->moved));
    PetscCall(VecGetArray(self->moved, &p));
    patch_basis_begin_product(self->basis, (Operand){(Vec3 *)p});
    PetscCall(VecRestoreArray(self->moved, &p));
    PetscCall(MatMult(self->plain, self->moved, y));
    PetscCall(VecGetArray(self->moved, &p));
    PetscCall(VecGetArray(y, &q));
    patch_basis_end_product(self->basis, 1, (Operand){(Vec3 *)p}, (Operand){(Vec3 *)q});
    PetscCall(VecRestoreArray(y, &q));
    return VecRestoreArray(self->moved, &p);
}

PatchOperator *patch_operator_create(Scope *scope, PatchBasis *basis, BlockMatrix *matrix) {
    PatchOperator *self = NEW(scope, PatchOperator, 1);
    *self = (PatchOperator){scope, basis, matrix};
    const PetscInt size = 3 * matrix->layout->owned;
    PETSC(scope, MatCreateShell(matrix->team->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE,
                                self, &self->shell));
    petsc_own(scope, self->shell);
    PETSC(scope, MatShellSetOperation(self->shell, MATOP_MULT, (void (*)(void))multiply));
    PETSC(scope, MatShellSetOperation(self->shell, MATOP_MULT_TRANSPOSE, (void (*)(void))multiply));
    PETSC(scope, MatCreateVecs(matrix->mat, &self->moved, &self->residual));
    petsc_own(scope, self->moved);
    petsc_own(scope, self->residual);
    return self;
}

Mat patch_operator_mat(PatchOperator *self) {
    self->plain = matrix_operator(self->matrix);
    return self->shell;
}

void patch_operator_polish(PatchOperator *self, Vec rhs, Vec solution) {
    Scope *scope = self->scope;
    PetscScalar *residual, *values;
    PETSC(scope, MatMult(self->shell, solution, self->residual));
    PETSC(scope, VecAYPX(self->residual, -1, rhs));
    PETSC(scope, VecGetArray(self->residual, &residual));
    PETSC(scope, VecGetArray(solution, &values));
    patch_basis_polish(self->basis, (const Vec3 *)residual, (Vec3 *)values);
    PETSC(scope, VecRestoreArray(solution, &values));
    PETSC(scope, VecRestoreArray(self->residual, &residual));
}
