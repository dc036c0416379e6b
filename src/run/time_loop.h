// A job: steps until the run ends or the job must, with results and checkpoints along the way.
#pragma once

#include "pliant.h"
#include "run/simulation.h"

// Collective. False if it stopped before the run's end.
bool run_simulation(Simulation *simulation, const PliantRunOptions *options,
                    PliantObserver observer);
