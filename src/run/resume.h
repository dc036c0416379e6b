// Taking up the state of an earlier job. Nothing here changes a file, and all is collective.
#pragma once

#include "run/recorder.h"

typedef enum {
    FOUND_NOTHING, // to go on from, and nothing worth keeping
    FOUND_CHECKPOINT,
    FOUND_FINISHED, // a run with nothing left to do
} Finding;

// From the newest whole checkpoint in the recorder's own folder. Results there of another scene
// are bad input.
Finding resume_run(Recorder *recorder);

// From a checkpoint, or from the newest whole one of a folder.
void resume_branch(Recorder *recorder, const char *source);
