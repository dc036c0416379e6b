// Provot's correction (1995), the strain limit of explicit steps: the ends of each spring that is
// too long are drawn together along it, each by the inverse of its mass.
//
// All springs are corrected at once, in rounds, so no order matters and no partition. A round may
// take back what earlier ones did, so they tend to the nearest shape that keeps the limit: this is
// the proximal gradient method on the springs' impulses, with Nesterov's momentum.
//
// A step has two passes. The first starts from the impulses of the step before, which bear a steady
// load, and only keeps springs from growing past the limit or further. The second starts from
// nothing and shortens those that are past it. One pass that did both would shake unless it
// converged fully. The second also mends what earlier steps left, which over a short step would be
// any speed, so velocities follow it only for the share of the excess that this step gained.
//
// The force that the correction amounts to is a term, so accelerations and reactions include it.
#pragma once

#include "model/model.h"

// Collective.
Provot *provot_create(Model *model);

// Collective. Corrects the displacement u at the end of a step of length h from `start`. False,
// with where, if no shape keeps the limit.
bool provot_correct(Provot *provot, double h, const Vec3 *start, Vec3 *u, Spot *spot);

// Makes a velocity match the last correction. `lead` is the share of the step for which the
// correction's change of force is to act on it too.
void provot_correct_velocity(const Provot *provot, double lead, Vec3 *v);
