// Newmark's method with β = 0. See solve/integrator.h.
#pragma once

#include "solve/integrator.h"

Explicit *explicit_create(Scope *scope, TimeIntegrator *integrator);
// Chooses the step, or warns of one that is too long.
void explicit_begin(Explicit *explicit);
// Takes the state as verified.
void explicit_resume(Explicit *explicit);
StepResult explicit_step(Explicit *explicit, double time, bool shown);
bool explicit_is_settled(const Explicit *explicit);
