// How far work has come: one line that rewrites itself on a terminal, and plain lines in a log.
#pragma once

#include "pliant.h"

typedef struct {
    bool terminal, has_begun, line_is_open;
    PliantProgress latest, shown;
    char stage[64]; // that was last shown
    double stage_shown_at;
} ProgressDisplay;

ProgressDisplay progress_start(void);
void progress_update(ProgressDisplay *display, const PliantProgress *progress);
// For work in stages, each of which goes from 0 to 1.
void progress_show_stage(ProgressDisplay *display, const char *stage, double share);
// Makes way for other output.
void progress_clear(ProgressDisplay *display);
