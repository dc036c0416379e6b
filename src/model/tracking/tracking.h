// Tracking (Bergou, Mathur, Wardetzky and Grinspun 2007): the mean of each patch of a shell is
// constrained to that of a guide, by a force that has a cap. All collective.
#pragma once

#include "model/tracking/tracker.h"

// Adds a term for each tracked body. They come after contact, whose pushes they heed.
void add_tracking(Model *model);

// The terms' Hessian is CᵀKC, where C takes the means and K is each patch's `stiffness`. No sparse
// matrix could hold it, so it is left to solve/linear/patch_basis.h. This adds `factor` times its
// product with x to y,
void tracking_add_product(const Model *model, double factor, const Vec3 *x, Vec3 *y);
// and this the sum of each of its rows to a node's stiffness.
void tracking_add_stiffness(const Model *model, double *stiffness);

// Before an implicit step of length h is committed: gives the means the guide's rates, about which
// an integrator that does not damp would have them ring.
void tracking_calm(const Model *model, double h, Vec3 *v, Vec3 *a, Vec3 *carried);

// An explicit step has no force of tracking. Where it has led to u, this puts the means on their
// targets, and changes each velocity in the list, which ends with NULL, to match.
void tracking_project(const Model *model, double time, double h, Vec3 *u, Vec3 *const *v);

// NULL for a body that is not tracked.
Tracker *tracker_of(const Model *model, const Body *body);
