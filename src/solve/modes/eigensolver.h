// SLEPc on a Vibration, in the unknowns that can move.
//
// With a factor it is Krylov and Schur's method on (K + shift M)⁻¹ M. With CG it is Davidson's, in
// blocks, which needs only rough solves.
#pragma once

#include "solve/modes/vibration.h"

typedef struct {
    double eigenvalue; // ω²
    Vec3 *shape;       // at the owned nodes, with φᵀ M φ = 1
} Mode;

typedef LIST(Mode) Modes;

// How far an eigenvalue is from those that are wanted.
static inline double distance_from(double target, double eigenvalue) {
    return target > 0 ? fabs(sqrt(fmax(eigenvalue, 0)) - sqrt(target)) : eigenvalue;
}

// Collective. Adds at least one mode, and usually `count` or more: those nearest to the target of
// all that are orthogonal to the ones in the list. Some of a multiple eigenvalue may be missed.
void find_more_modes(Scope *scope, const Vibration *vibration, int count, double tolerance,
                     Modes *modes);
