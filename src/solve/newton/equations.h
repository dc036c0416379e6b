// The equations of one implicit or static step, in the displacement u at its end:
//
//   r(u) = M (a + μ v) + ∇E(u) + q(u, v) − f = 0   in the free directions,
//   a = a₀ + inertia × (u − u₀),   v = v₀ + velocity_rate × (u − u₀).
//
// u₀ is where the step starts, E the terms' potential, q the terms that have none, f the loads and
// μ the mass damping. The integrator chooses a₀, v₀ and the two rates, all zero in statics.
#pragma once

#include "model/state.h"

typedef struct {
    const Model *model;
    const State *state;
    Vec3 *a0, *v0;
    double inertia, velocity_rate;
    double *stiffness; // of each node, in the step's last Hessian
    double *sums;      // scratch, a few for each body
    Vec3 *other;       // scratch for q
} Equations;

// Sums of squares over a body's nodes, and the residual's resultant.
typedef struct {
    double residual;
    double forces;  // of the elastic and the contact force, the load and the inertia at each node
    double noise;   // of the residual that rounding u to doubles would leave, over ε
    double contact; // of the contact force alone
    double driving; // of the load and the inertia alone, over √mass
    double travel;  // of √mass × the way since the step's start
    double acceleration; // of residual / √mass
    Vec3 resultant;
    double energy; // elastic
} Balance;

// The equations, evaluated at one u.
typedef struct {
    Vec3 *u, *v;
    Vec3 *residual, *elastic, *contact;
    Vec3 *imbalance; // of the rigid bodies' masses: their residual with what is not free of it
    double contact_energy;
    Balance *balance; // of each body
    bool finite;
} Iterate;

// All but the first three are collective.
Equations equations_create(Scope *scope, const Model *model, const State *state);
Iterate iterate_create(Scope *scope, const Model *model);
// Until a step has its first Hessian: the stiffness at rest, and that of the inertia.
void equations_guess_stiffness(const Equations *equations);

// Fills in the rest of an iterate from its u.
void equations_evaluate(const Equations *equations, Iterate *iterate);
// The same for the iterate that was evaluated last, where only contact has changed since.
void equations_evaluate_contact(const Equations *equations, Iterate *iterate);

// Starts the matrix and adds dr/du, with each body's `shift` times the mass.
void equations_linearize(const Equations *equations, const Iterate *iterate, double convexity,
                         const double *shifts, BlockMatrix *matrix);

// The same for a step in motion that is one linear solve, from an iterate at u₀. That has the
// velocity v₀, far from the true one. So this takes forces as linear about the velocity that the
// step starts with, and corrects `rhs`, which is −r, to match.
void equations_linearize_start(const Equations *equations, const Iterate *iterate, double convexity,
                               const double *shifts, BlockMatrix *matrix, Vec3 *rhs);

// The last part of those, after the terms and their links.
void equations_add_inertia(const Equations *equations, const Iterate *iterate, double convexity,
                           const double *shifts, BlockMatrix *matrix);

// The change of the step's merit, the work against r, on the way between two iterates.
typedef struct {
    double actual;
    double predicted; // by the residual at the first
} MeritChange;

MeritChange merit_change(const Equations *equations, const Iterate *from, const Iterate *to);
