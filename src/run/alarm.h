// What the wall clock and the world outside ask of a run. Each rank has its own clock and gets its
// own signals, so the ranks agree from time to time.
#pragma once

#include "model/model.h"
#include "pliant.h"

// Each includes those before it.
typedef enum { URGE_NONE, URGE_CHECKPOINT, URGE_OUT_OF_TIME, URGE_SIGNAL } Urge;

typedef struct {
    const Model *model;
    const volatile sig_atomic_t *signal;
    double deadline;
    double saved_at, polled_at;
    double longest_gap, longest_save; // between two polls, and of a checkpoint
    int steps_between_polls, steps_waited;
    Urge urge; // as last agreed
} Alarm;

// The limit in `options` counts from now.
Alarm alarm_create(const Model *model, const PliantRunOptions *options);

// Both collective. Explicit steps are so quick that the second polls only after several.
Urge alarm_poll(Alarm *alarm);
Urge alarm_before_step(Alarm *alarm, bool is_explicit);
// Before the next step, since something slow has come between.
void alarm_poll_soon(Alarm *alarm);

// After a checkpoint, or the like of one, that was begun at `start`.
void alarm_saved(Alarm *alarm, double start);
