// The default preconditioner: D⁻¹ + P (Pᵀ A P)⁻¹ Pᵀ.
//
// D is the matrix's 3 × 3 diagonal. The columns of P are the six rigid motions of each aggregate in
// its current shape: the motions that D⁻¹ cannot reach, because they cost almost no energy. Banded
// nodes (solve/linear/band.h) have no part in either.
#pragma once

#include "solve/linear/coarse.h"

// A node's rows of P: its aggregate's motion (t, ω) moves it by shift t + turn ω.
typedef struct {
    Mat3 turn;
    double shift;
} Lever;

typedef struct {
    Scope *scope;
    const Team *team;
    const BlockMatrix *matrix;
    const Placement *placement;
    Aggregates aggregates;
    Coarse *coarse;
    Frame *frames;        // of each aggregate
    Block *inverses;      // of the diagonal
    RigidMotion *motions; // the coarse residual, and then its solution
    // For the matrix's present pattern.
    Scope *pattern_scope;
    Couplings couplings;
    Lever *levers;            // of each column
    struct PaddedBlock *sums; // of Pᵀ A P,
    Block6 *blocks;           // and the same packed
    // During a call.
    const Vec3 *residual;
    Vec3 *correction;
} TwoLevel;

// All collective.
TwoLevel *two_level_create(Scope *scope, const Team *team, const BlockMatrix *matrix,
                           const Placement *placement, GlobalId vertex_total, GlobalId in_solids);
// For the matrix and the placement as they are now. False if it finds that the matrix is not
// positive definite.
bool two_level_update(TwoLevel *self);
// Fit for a callback.
PetscErrorCode two_level_apply(TwoLevel *self, const Vec3 *residual, Vec3 *correction);
