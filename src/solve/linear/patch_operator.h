// The matrix under the change of variables of solve/linear/patch_basis.h, for PETSc. All
// collective.
#pragma once

#include "solve/linear/patch_basis.h"

typedef struct PatchOperator PatchOperator;

PatchOperator *patch_operator_create(Scope *scope, PatchBasis *basis, BlockMatrix *matrix);

// After matrix_end().
Mat patch_operator_mat(PatchOperator *self);

// See patch_basis_polish().
void patch_operator_polish(PatchOperator *self, Vec rhs, Vec solution);
