// The folder of an earlier run, for reading. Nothing here is collective, and whatever is amiss in
// the folder is bad input.
#pragma once

#include "io/directory.h"
#include "io/stored_file.h"
#include "mesh/mesh.h"

#define SCENE_FILE "scene.yaml"
#define MESH_H5_FILE "mesh.h5"
#define FRAMES_FOLDER "frames"

typedef struct {
    const char *folder;
    Names bodies; // in alphabetical order
    Names frames; // their paths: at least one, and none is missing
} StoredRun;

// `mention` is the place that named the folder.
StoredRun run_open(Scope *scope, const char *folder, Place mention);

// The one `named`, unless that is NULL; then the `likely` one, or the only one.
const char *run_choose_body(Scope *scope, const StoredRun *run, const char *named,
                            const char *likely, Place mention);

// Of a body or an obstacle, at rest. It has cells of one dimension, and no ids.
Mesh run_mesh(Scope *scope, const StoredRun *run, const char *name);

// The dataset /group/name, which must have so many rows of that shape.
void *run_rows(Scope *scope, const StoredFile *file, const char *group, const char *name,
               Index count, RowShape shape);
// Of a frame. They are finite.
Vec3 *run_positions(Scope *scope, const StoredFile *frame, const char *group, Index count);
