// Conjugate gradients with the two-level preconditioner, in single precision on the compact matrix.
//
// An iteration is three passes, all threaded: the product; the new residual and what the
// preconditioner takes from it; and the new direction. The solution is summed in doubles. In a
// stiff body the true residual can stay above the one that CG sees, at some 1e-4 of the first. So
// this belongs inside Newton's method only.
#pragma once

#include "solve/linear/patch_basis.h"
#include "solve/linear/two_level.h"

typedef struct CompactCg CompactCg;

typedef enum {
    CG_GOES_ON,
    CG_INDEFINITE,
    CG_NEEDS_DOUBLES, // rounding could hide the energy of its direction
} CgOutcome;

// All collective.
CompactCg *compact_cg_create(Scope *scope, const Model *model, TwoLevel *two_level,
                             PatchBasis *patch_basis);
// After two_level_update().
void compact_cg_update(CompactCg *self);

typedef struct {
    double length; // of the residual, with each body's entry of `weights` on that body's nodes
    double length_in_solids;
    // The energy g that the solve has gained grows with the iterations k. This is d ln g / d ln k
    // for the shell where it is largest (after Nash and Sofer 1990).
    double growth;
} CgProgress;

// The rest are fit for a callback. `size` is any measure of the right-hand side, but zero.
PetscErrorCode compact_cg_start(CompactCg *self, const Vec3 *rhs, double size,
                                const double *weights, CgProgress *progress);
PetscErrorCode compact_cg_iterate(CompactCg *self, CgOutcome *outcome, CgProgress *progress);
void compact_cg_solution(const CompactCg *self, Vec3 *solution);
