// The wall clock.
#pragma once

#include <time.h>

// In seconds since some moment; it never jumps.
static inline double wall_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
