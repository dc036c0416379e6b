// What pressed on the bodies in a step that failed.
#pragma once

#include "contact/private.h"

// Collective. Adds to `spot` the obstacles that pushed hardest in its last revision, or in the step
// before, and gives a cure. NULL if none.
const char *blame_obstacles(const void *self, Spot *spot);
