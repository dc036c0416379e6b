// The elastic and damping forces on the q of reduced bodies.
#pragma once

#include "model/model.h"

void add_reduced_terms(Model *model);

// Makes the polynomials of a part that this rank owns, in the reduction's `forces_scope`.
void reduced_set_forces(const Body *body, Index part, const double *products);
// Gives the nodes of the q their stiffness, from those.
void reduced_set_stiffness(const Model *model);
