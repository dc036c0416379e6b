// Conjugate gradients with the two-level preconditioner, in single precision on the compact matrix.
//
// An iteration is three passes, all threaded: the product; the new residual and what the
// preconditioner takes from it; and the new direction. The solution is summed in doubles. Floats
// leave a residual of about 1e-4 of the first, so this belongs inside Newton's method only.
#pragma once

#include "model/model.h"
#include "solve/two_level.h"

typedef struct CompactCg CompactCg;

typedef enum {
    CG_GOES_ON,
    CG_INDEFINITE,
    CG_NEEDS_DOUBLES, // rounding could hide the energy of its direction
} CgOutcome;

// All collective.
CompactCg *compact_cg_create(Scope *scope, const Model *model, TwoLevel *two_level);
// After two_level_update().
void compact_cg_update(CompactCg *self);

// The rest are fit for a callback. A residual's `length` is its norm with each body's entry of
// `weights` on that body's nodes. `size` is any measure of the right-hand side, but zero.
PetscErrorCode compact_cg_start(CompactCg *self, const Vec3 *rhs, double size,
                                const double *weights, double *length);
PetscErrorCode compact_cg_iterate(CompactCg *self, CgOutcome *outcome, double *length);
void compact_cg_solution(const CompactCg *self, Vec3 *solution);
