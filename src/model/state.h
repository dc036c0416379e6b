// What changes in a run: all that a step needs from the one before.
#pragma once

#include "model/model.h"

typedef struct {
    double time;
    int64_t step;
    Vec3 *u, *v, *a; // displacement, velocity and acceleration of each node
    // The acceleration that Newmark's formulas carry on. Only generalized-α makes it differ from a.
    Vec3 *carried;
    double *peak_force; // the largest of each body's forces so far, which Newton's method scales by
    int *jolted; // for how many steps each body may still carry on an acceleration of contact
} State;

// Collective. The scene's initial displacements and velocities, with no acceleration.
State *state_create(Scope *scope, const Model *model);

// Ends a step, whose displacements and rates the state has.
void state_advance(const Model *model, State *state, double time);

// Collective. Adds what a consistent mass has of M (a + μ v) beyond the lumped one, μ being the
// mass damping.
void add_excess_inertia(const Model *model, const Vec3 *a, const Vec3 *v, Vec3 *sum);

// Collective. The force that each owned node lacks to move as it does: M a less all forces on it.
// At held nodes that is the reaction. Gives this rank's share of the energies too.
Forces state_imbalance(const Model *model, const State *state, bool moving, Vec3 *imbalance);
