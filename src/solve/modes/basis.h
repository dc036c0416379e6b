// The basis of a reduced body (Barbič and James 2005): its lowest modes and their derivatives by
// one another, boiled down by a principal component analysis in the mass's inner product.
#pragma once

#include "model/model.h"

// Collective. Fills in the body's basis at the vertices of one part.
void make_basis(const Model *model, const Body *body, Index part);
