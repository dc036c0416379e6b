// Moves the points of a crowd towards their targets, as far as they can go with nothing crossing.
#pragma once

#include "mesh/crowd.h"

// Gives how many stop short. All others end exactly on their targets.
Index advance_safely(Scope *scope, int threads, const Crowd *crowd, Vec3 *points,
                     const Vec3 *targets);
