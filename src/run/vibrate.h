// From a scene to its modes of vibration, in a folder.
#pragma once

#include "pliant.h"
#include "run/simulation.h"

// Collective. The simulation must have been made FOR_MODES.
void find_and_write_modes(Simulation *simulation, const PliantModeOptions *options);
