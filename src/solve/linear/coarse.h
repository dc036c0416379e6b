// The coarse problem of the two-level preconditioner: six unknowns for each aggregate.
//
// It is factored while it is small. A large one gets one cycle of PETSc's GAMG, and any may get
// another of PETSc's preconditioners through options that start with -coarse_pc_.
#pragma once

#include "solve/linear/aggregates.h"
#include "solve/linear/block_cholesky.h"
#include "solve/linear/rigid_motions.h"

// An aggregate turns about its center, by angles that are multiplied by its radius.
typedef struct {
    Vec3 center;
    double radius;
} Frame;

typedef struct {
    Vec3 linear, angular;
} RigidMotion;

typedef struct Coarse Coarse;

// All collective.
Coarse *coarse_create(Scope *scope, const Team *team, const Aggregates *aggregates);
bool coarse_is_factored(const Coarse *coarse);
void coarse_set_pattern(Coarse *coarse, Pattern pattern);
// With the blocks in the pattern's order. False if the matrix turns out not to be positive
// definite.
bool coarse_update(Coarse *coarse, const Block6 *blocks, const Frame *frames);
// In place, and fit for a callback.
PetscErrorCode coarse_solve(const Coarse *coarse, RigidMotion *motions);
