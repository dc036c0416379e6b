// Between a rigid body's parts and plain arrays at its vertices, in least squares. Both collective.
#pragma once

#include "model/rigid/rigid.h"

// Gives the masses the values of the affine field through those of the vertices.
void rigid_fit_masses(Scope *scratch, const Model *model, const Body *body, Vec3 *field);

// For its owned vertices in their order: the most even masses that have each part's own and its
// centre.
const double *rigid_vertex_masses(Scope *scope, const Model *model, const Body *body);
