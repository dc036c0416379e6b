// How a job comes by its folder: new, overwritten, resumed or branched.
#pragma once

#include "run/alarm.h"
#include "run/recorder.h"

// Options that exclude each other are bad input.
void refuse_contradictions(Scope *scope, const PliantRunOptions *options);

// Collective. Locks the folder while `scope` lasts, and brings the state and the results in line
// with each other. Bad input is met before any file changes. False if the run there is finished.
bool start_job(Scope *scope, Recorder *recorder, const PliantRunOptions *options, Alarm *alarm);
