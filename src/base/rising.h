// Searching numbers that rise, such as the times of keys or of frames.
#pragma once

#include "base/index.h"

// The place of the last one that is at most `value`, or else 0.
static inline Index last_at_most(const double *rising, Index count, double value) {
    Index low = 0, high = count;
    while (high - low > 1) {
        const Index middle = low + (high - low) / 2;
        *(rising[middle] <= value ? &low : &high) = middle;
    }
    return low;
}
