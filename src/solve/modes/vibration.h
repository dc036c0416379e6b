// Small motions about a displacement: the stiffness K of the elastic terms there, the mass M, and
// solves with K + shift M. Loads, damping and contact have no part. Everything is collective.
#pragma once

#include "solve/linear/cholesky.h"
#include "solve/linear/linear.h"
#include "solve/modes/freedoms.h"

typedef struct {
    Scope *scope;
    const Model *model;
    const Vec3 *u;
    double target;      // the eigenvalue that the modes are to be near, or 0 for the lowest
    bool takes_options; // the user's, for SLEPc
    Freedoms freedoms;
    BlockMatrix *matrix; // K + shift M
    double shift;
    double *diagonal; // of K: a third of the trace at each owned node
    bool *is_idle;    // the spare places of nodes that hold no point
    // One or the other. Large solids are solved by CG, in a fraction of a factor's memory.
    Cholesky *factor;
    Linear *linear;
    double slow_rate; // with CG: an eigenvalue that is small even for the largest, softest body
    Vec input, output;
} Vibration;

// With CG, the share of `slow_rate` below which a mode is a rigid motion.
#define RIGID_SHARE 1e-7

// For `count` modes. `u` must hold the ghosts' values, and stay. The terms are left firm, and unfit
// for steps.
Vibration *vibration_create(Scope *scope, const Model *model, const Vec3 *u, int count,
                            double target);

// On fields at the owned nodes that are free already. CG lowers the residual by `reduction`.
void vibration_solve(const Vibration *vibration, const Vec3 *force, double reduction, Vec3 *x);
void vibration_multiply(const Vibration *vibration, const Vec3 *x, Vec3 *force);

double field_dot(const Model *model, const Vec3 *x, const Vec3 *y);
