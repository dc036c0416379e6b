// Cuts a set of points in two, for trees and clumps.
#pragma once

#include "base/index.h"
#include "base/vec3.h"

typedef struct {
    float center[3];
    Index number;
} Item;

// Floats keep few digits, so the centre should be measured from a point among the items.
static inline Item item_centered(Vec3 center, Index number) {
    return (Item){{(float)center.x, (float)center.y, (float)center.z}, number};
}

// Reorders the items from `begin` to `end` so that those before `middle` lie on one side of a plane
// across the longest side of their bounds. It takes linear time on average.
void cut_items(Item *items, Index begin, Index middle, Index end);

// Halves them again and again, which brings near ones together.
void sort_items(Item *items, Index begin, Index end);
