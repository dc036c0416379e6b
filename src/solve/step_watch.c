#include "solve/step_watch.h"

#include <math.h>

enum { SHORTEST_WAIT = 4, LONGEST_WAIT = 1024 };

StepWatch watch_start(void) {
    return (StepWatch){.interval = LONGEST_WAIT, .patience = SHORTEST_WAIT};
}

// Materials stiffen with strain, so a new record of it calls for a review. So does an alarm: for a
// vibration of one frequency, (a' + a₋₁) · a / (2 a · a) is the cosine of the phase that a step
// covers, −0.62 for the fastest one at the chosen step and −1 at the limit of stability.
bool watch_step(StepWatch *watch, Sighting sighting) {
    const bool alarm = sighting.overlap + watch->last.overlap < -1.5 * sighting.magnitude;
    const bool record = sighting.strain > watch->reviewed_strain + 0.005;
    watch->last = sighting;
    watch->waited++;
    return watch->waited >= watch->interval || (alarm && watch->waited >= watch->patience) ||
           (record && watch->waited >= SHORTEST_WAIT);
}

static int next_wait(int wait, bool shortened) {
    return shortened ? SHORTEST_WAIT : 2 * wait < LONGEST_WAIT ? 2 * wait : LONGEST_WAIT;
}

// Reviews come quickly after one that shortened the step, and ever more rarely while none does. The
// strain at which a step proved too long is no safe record.
bool watch_review(StepWatch *watch, bool shortened) {
    const bool calm = watch->waited >= LONGEST_WAIT;
    watch->waited = 0;
    watch->interval = next_wait(watch->interval, shortened);
    watch->patience = next_wait(watch->patience, shortened);
    if (!shortened)
        watch->reviewed_strain = fmax(watch->reviewed_strain, watch->last.strain);
    return calm;
}
