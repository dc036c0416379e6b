// Implicit Newmark, generalized-α, backward Euler and statics. See solve/integrator.h.
#pragma once

#include "solve/integrator.h"

Implicit *implicit_create(Scope *scope, TimeIntegrator *integrator);
StepResult implicit_step(Implicit *implicit, double time);
// Collective. After the accelerations have been found anew in mid-run, before a step of length h.
void implicit_note_shocks(Implicit *implicit, double h);
void implicit_forget(Implicit *implicit);
// The bodies that were in contact have accelerations from forces that may be gone.
void implicit_distrust_contact(Implicit *implicit);
