// How far a run has come: one line that rewrites itself on a terminal, and plain lines in a log.
#pragma once

#include "pliant.h"

typedef struct {
    bool terminal, has_begun, line_is_open;
    PliantProgress latest, shown;
} ProgressDisplay;

ProgressDisplay progress_start(void);
void progress_update(ProgressDisplay *display, const PliantProgress *progress);
// Makes way for other output.
void progress_clear(ProgressDisplay *display);
