// Gravity, forces and tractions on reduced bodies. Each is summed over the vertices beforehand, so
// that it costs a step nothing by the mesh, unless it varies in both space and time.
#pragma once

#include "model/model.h"

// All collective. The first is for the whole model, whenever it has a new basis or new loads. The
// second adds the term, to that model or to a lean one.
void reduced_sum_loads(const Model *model);
void add_reduced_loads(Model *model);

// Adds those loads as they act on a reduced body's own vertices, at the time last set.
void reduced_add_dead_loads(const Body *body, Vec3 *force);
