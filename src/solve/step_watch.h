// When `step: auto` is to review its step. A new estimate costs as much as some 40 steps.
#pragma once

#include <stdbool.h>

// What an explicit step from acceleration a to a' saw, over all ranks.
typedef struct {
    double overlap, magnitude; // a'·M a and a·M a
    double strain;             // a mean
} Sighting;

typedef struct {
    int waited, interval, patience; // steps: so far, to the next review, and to heed an alarm
    double reviewed_strain;         // the most at any review
    Sighting last;
} StepWatch;

StepWatch watch_start(void);

// After each step: whether a review is due.
bool watch_step(StepWatch *watch, Sighting sighting);

// After a review, or a step that was taken back. Says whether a long calm went before it.
bool watch_review(StepWatch *watch, bool shortened);
