// A model without vertices. Where all bodies are reduced and nothing acts on their surfaces, the
// integrator steps this instead of the whole one, and a step costs nothing by the mesh.
#pragma once

#include "model/state.h"

// All collective. The first gives the whole model itself if that cannot be.
Model *lean_model(Model *whole);
// A state for it that starts as the whole one's is.
State *lean_state(const Model *lean, const State *whole);

// Bring one state to where the other is. Checkpoints hold the whole one.
void lean_take_up(const Model *lean, State *state, const State *whole);
void lean_show(const Model *lean, const State *state, State *whole);
