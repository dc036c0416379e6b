// The viscosity of solids. In motion it is a damping term. In a static step its rate is the step's
// displacement over the step's length.
#pragma once

#include "model/model.h"

// For the cells of a set, by their damping kernel.
void add_viscosity(Model *model, CellSet *set, const Kernel *damping, double viscosity);

// Where to evaluate that, given velocities, or NULL in statics. Between static steps it has the
// rates of the last. All fields have the ghosts' values.
Point viscous_point(const Model *model, const Vec3 *u, const Vec3 *v);
