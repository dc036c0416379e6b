// The files in checkpoints/, each named by its step. docs/checkpoints.md gives their layout.
#pragma once

#include "model/fingerprint.h"
#include "model/state.h"
#include "scene/changes.h"

// Raise it only for a change that an older version would misread, and keep reading the old ones.
enum { CHECKPOINT_FORMAT = 1 };

// Collective. Saves all that is in the model's registry, and only then removes the checkpoints
// beyond `checkpoint.keep`.
void checkpoint_write(const Model *model, const State *state, Fingerprints prints,
                      const char *results_folder);

typedef struct {
    const char *damage; // NULL if it was whole
    Changes changes;    // of the scene since
} Restoration;

// Collective. Restores the registry's variables, unless the file is damaged. One that is of another
// scene or of a later format is bad input.
Restoration checkpoint_read(Scope *scope, const Model *model, Fingerprints prints,
                            const char *path);

// Both fail with bad input if the scene is another than that of the file `origin`.
void require_allowed(Scope *scope, Changes changes, const char *origin);
void require_match(Scope *scope, const Fingerprint *mismatch, const char *origin);
