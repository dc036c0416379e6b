// Sweeps take every motion as straight within a step.
#pragma once

#include "model/model.h"

// Why the `motion` of an obstacle or a constraint is too far from straight for that, or NULL.
const char *crooked_course(const Model *model, Span span);
