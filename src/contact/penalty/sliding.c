// Under Coulomb's law the sliding of an undamped elastic body is unstable: friction that follows
// each swing of the push feeds those swings, until the body chatters and slides too fast. So in a
// touch that has been slipping for a while, friction follows the push's recent mean. An impact is
// over sooner than that, and what sticks is not affected.
#include "contact/penalty/sliding.h"

// How far the means look back, in radians of the vertex's vibration.
static const double RECALL = 60;

// A mean that fades below `least` ends there, before it becomes a slow subnormal number.
static double toward(double mean, double value, double share, double least) {
    const double next = mean + share * (value - mean);
    return next < least && value == 0 ? 0 : next;
}

void sliding_remember(Touch *touch, const Touch *past, const Vec3 *u, double phase) {
    Memory *memory = &touch->memory;
    if (!past || touch->friction == 0) {
        touch_remember(touch, u);
        return;
    }
    const Memory *old = &past->memory;
    const double push = memory->push, share = phase / (RECALL + phase);
    const double steadiness = old->slipping < 0.5    ? 0
                              : old->slipping > 0.75 ? 1
                                                     : 4 * old->slipping - 2;
    const double mean = old->slipping > 0 ? old->mean_push : push;
    memory->mean_push = toward(mean, push, share, 1e-12 * touch->stiffness * touch->gap);
    memory->push += steadiness * (memory->mean_push - push);
    touch_remember(touch, u);
    memory->slipping = toward(old->slipping, memory->slid > 0, push > 0 ? share : 0, 1e-12);
    if (memory->slid == 0 && steadiness > 0) // it has only caught for a moment
        memory->slid = old->slid;
}
