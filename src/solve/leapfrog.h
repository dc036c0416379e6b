// The two passes over the nodes that an explicit step makes, before and after its forces.
#pragma once

#include "model/state.h"

typedef struct {
    const Model *model;
    State *state;
    double h, gamma;
    const Vec3 *gradient; // of all terms
    Vec3 *end_velocity;   // NULL, or gets v + h a
} Leap;

// u' = u + h v + h²/2 a, and the old acceleration's share of v' = v + h ((1 − γ) a + γ a').
void leap_drift(const Leap *leap);

// The number of nodes whose force is past their limit; and over the free ones, m a'·a and m a·a.
enum { WILD_NODES, OVERLAP, MAGNITUDE, KICK_SUMS };

// m (a' + μ v') = f − ∇E, in which the mass damping μ costs nothing to take implicitly. Adds this
// rank's share to `sums`.
void leap_kick(const Leap *leap, double *sums);
