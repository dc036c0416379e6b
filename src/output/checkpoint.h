// The files in checkpoints/, each named by its step. docs/checkpoints.md gives their layout.
#pragma once

#include "model/fingerprint.h"
#include "model/state.h"
#include "scene/changes.h"

// Raise it only for a change that an older version would misread, and keep reading the old ones.
enum { CHECKPOINT_FORMAT = 1 };

// What a checkpoint is of, besides the variables in the model's registry.
typedef struct {
    const Model *model;
    const State *state;
    Fingerprints prints;
    const char *past; // how the run came to this scene: a comment line for each change or branch
} Subject;

// Both collective. The first is named by the step, and once it is whole those beyond
// `checkpoint.keep` are removed. The second is the FAILED_CHECKPOINT, and displaces none.
void checkpoint_write(const Subject *subject, const char *results_folder);
void checkpoint_write_failed(const Subject *subject, const char *results_folder);

typedef struct {
    const char *damage; // NULL if it was whole
    Changes changes;    // of the scene since
} Restoration;

// Collective. Restores the registry's variables and the past, unless the file is damaged. One that
// is of another scene or of a later format is bad input.
Restoration checkpoint_read(Scope *scope, Subject *subject, const char *path);

// Fails with bad input if the changes make it another scene than that of the file `origin`.
void require_allowed(Scope *scope, Changes changes, const char *origin);
