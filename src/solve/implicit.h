// Implicit Newmark, generalized-α, backward Euler and statics. See solve/integrator.h.
#pragma once

#include "solve/integrator.h"

Implicit *implicit_create(Scope *scope, TimeIntegrator *integrator);
StepResult implicit_step(Implicit *implicit, double time);
void implicit_forget(Implicit *implicit);
