// The two ways in which a batch system, or a user, ends a job early.
#pragma once

#include "base/diagnostics.h"

#include <signal.h>

// Starts the job's clock. From now on the signals that ask a job to end only set the flag, though a
// second Ctrl-C kills.
void watch_scheduler(void);
const volatile sig_atomic_t *stop_flag(void);

// When, on the wall clock, a run must end to keep a limit given as [D-]HH:MM:SS.
double deadline_of(Scope *scope, const char *walltime);
