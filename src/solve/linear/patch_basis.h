// The linear solve with tracked patches. All collective.
//
// Its matrix is A + CᵀKC (model/tracking/tracking.h), whose second part is dense within a patch and
// far stiffer than the first. So it is solved for y, where x = T y and T = I − B G C. A column of B
// is a smooth bump on one patch, and G takes as much of it away as makes the bump cost what it does
// in A alone. Then Tᵀ(A + CᵀKC)T is like A, and any preconditioner of A serves.
//
// Under T a shift of a whole patch costs as much as its bump. The preconditioner learns that from
// a term like a mass, which is added to the matrix and taken out of its products again.
#pragma once

#include "base/float3.h"
#include "model/model.h"

typedef struct PatchBasis PatchBasis;

// NULL if no body is tracked, with which every function does nothing. `nodes` are in the order of
// the places of solve/linear/compact_matrix.h, or NULL.
PatchBasis *patch_basis_create(Scope *scope, const Model *model, const Index *nodes);

// Between matrix_hold() and matrix_end().
void patch_basis_update(PatchBasis *basis, BlockMatrix *matrix);

// By nodes, or else by places.
typedef struct {
    Vec3 *doubles;
    Float3 *floats;
} Operand;

// b becomes Tᵀb, and y becomes T y.
void patch_basis_enter(PatchBasis *basis, Vec3 *rhs);
void patch_basis_leave(PatchBasis *basis, Vec3 *solution);

// Both fit for a callback. Between them, q must become the matrix's product with p, times
// `factor`. Afterwards it is the new operator's, and p is as it was. The second gives what this
// rank's share of p·q lacks.
void patch_basis_begin_product(PatchBasis *basis, Operand p);
double patch_basis_end_product(PatchBasis *basis, double factor, Operand p, Operand q);

// Adds to y the bumps that cancel its residual on them, which Tᵀ makes look far smaller than it is.
void patch_basis_polish(PatchBasis *basis, const Vec3 *residual, Vec3 *solution);
