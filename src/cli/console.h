// What a command shows as it works: notes, warnings, and how far it has come. That is one line that
// rewrites itself on a terminal, and plain lines in a log.
#pragma once

#include "base/diagnostics.h"
#include "pliant.h"

// Gives the observer that shows the library's work. Notes go to `notes`, and warnings to the
// standard error. With NULL there are neither notes nor progress.
PliantObserver console_start(FILE *notes);

// The same for work below the library: the log of its Diagnostics, and stages that each go from 0
// to 1. They ignore their first argument.
void console_log(void *user, LogLevel level, const char *line);
void console_show_stage(void *user, const char *stage, double share);

// Makes way for other output.
void console_clear(void);

// What the observer last heard of a run, or NULL.
const PliantProgress *console_latest_progress(void);
