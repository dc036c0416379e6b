// Makes a line search follow the turning of each part that no constraint holds.
//
// A stiff body that moves along the tangent of a turn θ is stretched by θ²/2, and its energy would
// stop the search long before the turn is made. So the rigid motion that best fits the direction is
// made as a true turn, and only the rest of it straight.
#pragma once

#include "model/model.h"

typedef struct Spins Spins;

Spins *spins_create(Scope *scope, const Model *model);

// Collective. Finds the spins of `direction` at displacement u.
void spins_fit(Spins *spins, const Vec3 *u, const Vec3 *direction);

// The owned nodes' displacements after `share` of the direction that was fitted.
void spins_move(const Spins *spins, const Vec3 *u, const Vec3 *direction, double share,
                Vec3 *moved);
