// The acceleration that a consistent mass takes from a force.
#pragma once

#include "model/model.h"

// Collective. Corrects the free part of `a` until M a + imbalance has none, where M is not lumped.
void settle_acceleration(const Model *model, const Vec3 *imbalance, Vec3 *a);
