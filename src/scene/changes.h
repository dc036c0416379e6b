// How a scene differs from the one that an earlier job ran.
#pragma once

#include "scene/keys.h"
#include "scene/scene.h"

typedef struct {
    const char *key;  // its path
    const char *what; // as in "changes from 1 to 2"
    Place place;      // in the scene of now
    MayChange kind;
} Change;

typedef LIST(Change) Changes;

// `earlier` is a scene's `as_run`, from the file `origin`. Values count, not how they are written.
// Paths do not count, so that a project can move: what is in the files is for the caller to
// compare.
Changes scene_changes(Scope *scope, const Scene *scene, Bytes earlier, const char *origin);
