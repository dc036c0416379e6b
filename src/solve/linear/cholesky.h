// The direct solver, for an AIJ matrix. Every function is collective.
//
// A small matrix is factored whole on every rank, which needs one gather for each solve and gives
// the same bits on a rerun. A large one goes to MUMPS.
#pragma once

#include "parallel/team.h"

#include <petscmat.h>

typedef struct Cholesky Cholesky;

enum { LIMIT_REPLICATED_UNKNOWNS = 50000 };

// Whether this PETSc can factor so many unknowns on so many ranks.
bool cholesky_is_available(const Team *team, GlobalId unknowns);

typedef enum {
    EXPECT_DEFINITE, // an indefinite matrix may get a factor too
    PROVE_DEFINITE,
    ALLOW_INDEFINITE, // pivots if this PETSc has MUMPS, and fails only if the matrix is singular
} Definiteness;

Cholesky *cholesky_create(Scope *scope, const Team *team, Definiteness definiteness);
// Factors the matrix as it is now. False if it turns out not to be positive definite. A Mat must
// keep its pattern, which is analysed again only when another Mat comes.
bool cholesky_factor(Cholesky *cholesky, Mat matrix);
// Fit for a callback.
PetscErrorCode cholesky_solve(const Cholesky *cholesky, Vec rhs, Vec solution);
