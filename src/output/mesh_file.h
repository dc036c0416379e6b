// mesh.h5
#pragma once

#include "model/fingerprint.h"
#include "output/rows.h"

// Collective.
void mesh_file_write(Scope *scope, const Model *model, const Rows *rows, Fingerprints prints,
                     const char *path);
