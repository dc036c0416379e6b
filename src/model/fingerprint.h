// Numbers that tell whether the meshes, and what the constraints hold of them, are those of an
// earlier job. They depend on no partition. Files keep them as attributes of their root.
#pragma once

#include "io/parallel_file.h"
#include "io/stored_file.h"
#include "model/model.h"

typedef struct {
    const char *name;
    double value, tolerance;
    Place place;
    const char *difference; // what another value means
} Fingerprint;

typedef LIST(Fingerprint) Fingerprints;

// Both collective.
Fingerprints take_fingerprints(Scope *scope, const Model *model);
void fingerprints_write(Fingerprints prints, ParallelFile *file);

// The first that differs from the file's, or NULL.
const Fingerprint *first_mismatch(Fingerprints prints, const StoredFile *file);
