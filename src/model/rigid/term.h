// What the rigid bodies ask of the matrix and of the step, as a term without forces.
#pragma once

#include "model/state.h"

void add_rigid_term(Model *model);

// Gives the masses of this rank's parts the nearest rigid displacements and velocities.
void rigids_make_rigid(const Model *model, State *state);
// Collective. The same, with the vertices following, and complains of a start that is far from it.
void rigids_start(const Model *model, State *state);
