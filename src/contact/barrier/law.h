// The barrier. At a gap g below its width w it pushes with
//
//   f = A ((w/g)⁴ − 1),
//
// which starts as a spring of stiffness 4 A/w and has no bound at g = 0. The power is high so that
// A matters little: a load of a million A still leaves a gap of w/30, where the stiffness is about
// the load over the gap, as soft as a spring that bears it can be.
#pragma once

#include <math.h>

typedef struct {
    double width, scale; // w and A
} BarrierLaw;

// For gaps above 0.
static inline double barrier_push(BarrierLaw law, double gap) {
    const double ratio = law.width / gap;
    return gap < law.width ? law.scale * (ratio * ratio * ratio * ratio - 1) : 0;
}

static inline double barrier_energy(BarrierLaw law, double gap) {
    const double ratio = law.width / gap;
    return gap < law.width ? law.scale * (law.width * (ratio * ratio * ratio - 4) / 3 + gap) : 0;
}

// The gap at which it pushes so hard, and its stiffness there.
static inline double barrier_gap(BarrierLaw law, double push) {
    return law.width / sqrt(sqrt(1 + push / law.scale));
}

static inline double barrier_stiffness(BarrierLaw law, double push) {
    return 4 * (law.scale + push) / barrier_gap(law, push);
}
