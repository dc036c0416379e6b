// Sweeps every candidate from `safe` to `end`.
#pragma once

#include "contact/search/nearby.h"

// A pair is *hit* if the way would take it below this share of its gap, or of its width.
#define HIT_SHARE 0.1

enum { ENDS_NEAR = 1, ENDS_FAR = 2 };

typedef struct {
    double *times; // of each candidate: that of its hit, which is below 1, or else how it ends
    double
        *earliest; // hit of each node, over all ranks; 1 without one. NULL if there is none at all
    double first;  // of all hits, or 1
} Sweeps;

// Collective.
Sweeps sweep_candidates(Scope *scope, const Nearby *nearby);

// The closest points of a candidate at the time of its hit.
Closest closest_at_hit(const Points *points, const Candidate *candidate);
