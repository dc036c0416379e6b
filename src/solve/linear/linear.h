// The linear solve within Newton's method: PETSc's KSP on the model's matrix. All collective.
//
// The default is CG with the two-level preconditioner, in floats where they do (compact_cg.h). A
// solve that has taken as many iterations as a factorisation is worth, as thin stiff shells do, is
// ended by Cholesky's factor. So are the next solves: twice as many each time that CG then fails
// again. PETSc's options override both.
#pragma once

#include "solve/linear/patch_basis.h"

typedef struct Linear Linear;

// Options that PETSc refuses are bad input.
Linear *linear_create(Scope *scope, const Model *model);
BlockMatrix *linear_matrix(const Linear *linear);
// Right-hand sides and solutions are in this basis.
PatchBasis *linear_patch_basis(const Linear *linear);
int64_t linear_iterations(const Linear *linear);

// How many solves the factor was last given, and how many of them are left.
typedef struct {
    int ration, left;
} DirectSolves;

DirectSolves *linear_direct_solves(Linear *linear);

// Forgets all that earlier solves have left in PETSc's solvers.
void linear_restart(Linear *linear);

typedef enum {
    SOLVE_FINAL,   // nothing mends the result, so it is in doubles
    SOLVE_CHECKED, // by the caller, who solves again for what is left
    SOLVE_ROUGH,   // and so is the matrix: a shell may end sooner, with most of its energy
} SolveCare;

// Solves A x = rhs for the matrix as assembled at displacement u, ghosts and all, until each body's
// residual has a norm below its entry of `goals`, as far as CG can tell. False if the matrix shows
// itself not to be positive definite.
bool linear_solve(Linear *linear, const Vec3 *u, const Vec3 *rhs, const double *goals,
                  SolveCare care, Vec3 *x);
