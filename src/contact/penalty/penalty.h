// Penalty contact: a spring on each vertex that comes too close. All collective.
#pragma once

#include "contact/private.h"

Penalty *penalty_create(const Contact *contact);

// Makes the touches of the points at `end`.
Verdict penalty_revise(Contact *contact);

// Of an explicit step, where it was revised. Gives this rank's share of the energy.
double penalty_add_gradient(const Contact *contact, Vec3 *gradient);

// Adds K x for the stiffest K that the springs may have.
void penalty_add_stiffest(const Contact *contact, const Vec3 *x, Vec3 *product);

// Warns of a vertex that the first touches find deep in an obstacle.
void penalty_check_start(const Contact *contact);
