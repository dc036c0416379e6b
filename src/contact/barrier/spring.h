// The spring that stands for the barrier in one of Newton's iterations.
#pragma once

#include "contact/making.h"

typedef enum {
    WAY_IS_CLEAR, // for all pairs
    WAY_IS_BLOCKED,
    WAY_IS_BLOCKED_HERE // by this pair
} Way;

// For a pair that takes `share` of a barrier of that width. Safe on any thread.
Touch barrier_spring(const Contact *contact, Index vertex, Draft draft, double width, double share,
                     Way way);

// Collective. Chooses how stiff the barrier is at its edge, once for a run and its resumptions.
void barrier_choose_stiffness(Contact *contact);

// Whether a touch pushes so hard that its gap is all but gone.
bool barrier_is_crushed(const Contact *contact, const Touch *touch);

// The last revision's touches or, in a step's first, the last step's.
static inline const Touches *touches_before(const Contact *contact) {
    return contact->revisions > 0 ? &contact->now : &contact->past;
}
