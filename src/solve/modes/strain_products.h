// The products that a reduced body's polynomials are made of (physics/reduced/polynomial.h), by the
// same points as the whole mesh's forces.
#pragma once

#include "model/model.h"

// Collective. Those of the parts that this rank owns, one after another, for the basis as it is.
double *strain_products(Scope *scope, const Model *model, const Body *body);
