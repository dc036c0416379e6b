// From the bodies' materials to terms.
#pragma once

#include "model/model.h"

// Adds each body's elastic and damping terms, and finds each node's stiffness.
void add_elasticity(Model *model);
