// The way between a batch and its nodes' values. Each node's value is padded to a Wide, so that
// four loads and a transposition gather one corner of a batch. `places` has `size` of them for each
// lane, as offsets in doubles.
#pragma once

#include "base/wide.h"

ALWAYS_INLINE void gather_corners(const Wide *values, const uint16_t *places, int size,
                                  WideVec *corners) {
#pragma GCC unroll 4
    for (int n = 0; n < size; n++) {
        Wide rows[LANES];
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = *(const Wide *)((const double *)values + places[size * lane + n]);
        wide_transpose(rows);
        corners[n] = (WideVec){{rows[0], rows[1], rows[2]}};
    }
}

// Adds the first `lanes` stencils' gradients. The energy travels in the fourth lane of corner 0.
ALWAYS_INLINE void scatter_corners(Wide energy, const WideVec *gradient, const uint16_t *places,
                                   int size, int lanes, Wide *sums) {
#pragma GCC unroll 4
    for (int n = 0; n < size; n++) {
        const Wide *g = gradient[n].at;
        Wide rows[LANES] = {g[0], g[1], g[2], n == 0 ? energy : wide(0)};
        wide_transpose(rows);
#pragma GCC unroll 4
        for (int lane = 0; lane < lanes; lane++)
            *(Wide *)((double *)sums + places[size * lane + n]) += rows[lane];
    }
}

// Constants stream from memory and are used once. This asks for some of the five cache lines that a
// batch of tets has, well ahead. On AMD's processors, which alone have SSE4a, a hint keeps them
// from pushing the nodes out of the cache. On Intel's it would keep them out of the last cache too.
ALWAYS_INLINE void prefetch_constants(const void *constants, int first_line, int end_line) {
#ifdef __SSE4A__
    enum { LINES_AHEAD = 50, LOCALITY = 0 };
#else
    enum { LINES_AHEAD = 50, LOCALITY = 3 };
#endif
#pragma GCC unroll 5
    for (int line = first_line; line < end_line; line++)
        __builtin_prefetch((const char *)constants + 64 * (LINES_AHEAD + line), 0, LOCALITY);
}
