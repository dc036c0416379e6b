// Cuts a set of points in two, for trees and clumps.
#pragma once

#include "base/index.h"

typedef struct {
    float center[3];
    Index number;
} Item;

// Reorders the items from `begin` to `end` so that those before `middle` lie on one side of a plane
// across the longest side of their bounds. It takes linear time on average.
void cut_items(Item *items, Index begin, Index middle, Index end);
