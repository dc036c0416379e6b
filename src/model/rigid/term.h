// What the rigid bodies ask of the matrix and of the step, as a term without forces.
#pragma once

#include "model/state.h"

void add_rigid_term(Model *model);

// Collective. Makes a state rigid, and complains of one that is far from it.
void rigids_start(const Model *model, State *state, bool is_initial);
