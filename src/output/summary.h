// summary.json
#pragma once

#include "solve/integrator.h"

// Collective. `first_step` is where this job took the run up.
void summary_write(Scope *scope, const char *folder, const char *status,
                   const TimeIntegrator *integrator, int64_t first_step);
