// A rigid body's masses go round in circles, which an integrator damps like any other vibration. So
// its angular momentum is integrated by itself, by the same formulas but from the moments. A free
// body then keeps it at any step.
#pragma once

#include "model/rigid/rigid.h"
#include "model/state.h"
#include "solve/scheme.h"

// Of a part, about its centre and per mass: the moments of v, a and the carried acceleration.
typedef struct {
    Vec3 of_v, of_a, of_carried;
} RateMoments;

// For each of the rank's own parts.
const RateMoments *spin_rates_note(Scope *scope, const Model *model, const State *state);

// Collective. For rates that a step of length h has just brought from `before`: makes them those of
// rigid bodies at u, and held as the constraints ask.
void spin_rates_finish(const Model *model, const RateMoments *before, Scheme scheme, double h,
                       const Vec3 *u, State *state);
