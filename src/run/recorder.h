// All that a job writes to the folder of its run. Every function is collective.
#pragma once

#include "io/folder_lock.h"
#include "output/checkpoint.h"
#include "output/frames.h"
#include "output/history.h"
#include "run/simulation.h"

typedef struct {
    Simulation *simulation;
    const char *folder;
    Subject subject;
    FolderLock *lock; // on rank 0
    Frames *frames;
    History *history;

    int frame_count;
    int64_t frame_step, row_step; // of the last ones written, or -1
    Effort at_last_row;
    int64_t first_step, checkpoint_step; // of this job
    bool warned_of_inversion;
} Recorder;

// Touches no file. What it has written so far is part of the state, which a checkpoint restores.
Recorder *recorder_create(Simulation *simulation, const char *folder);
// For a state that starts a folder, though not at time 0.
void recorder_forget_results(Recorder *recorder);

// Cuts the results in the folder back to the state, which becomes their first if there are none.
void recorder_open(Recorder *recorder);

// Each writes a step only once.
void record_results(Recorder *recorder, bool frame, bool row);
void record_checkpoint(Recorder *recorder);

void record_status(const Recorder *recorder, const char *status);
