// The arrays that describe a body or an obstacle: what the files hold, and the library hands out.
// Every function is collective.
#pragma once

#include "output/rows.h"
#include "output/snapshot.h"

// This rank's own rows of a slab.
typedef struct {
    const char *name;
    const Slab *slab;
    RowShape shape;
    const void *values;
} Array;

typedef LIST(Array) Arrays;

// Those of mesh.h5.
Arrays mesh_arrays(Scope *scope, const Model *model, const Rows *rows);

// A snapshot, with the tensors that only frames show once they are needed.
typedef struct {
    Scope *scope;
    const Snapshot *snapshot;
    double obstacles_time;
    const Mat3 *tensors[TENSORS];
} Showing;

static inline bool rows_have_field(const Rows *rows, Field field) {
    return rows->body ? scene_body_has_field(rows->body->scene, field)
                      : field == FIELD_DISPLACEMENT;
}

// Those of a frame.
Array position_array(Showing *showing, const Rows *rows);
Array field_array(Showing *showing, const Rows *rows, Field field);

// They must last until the file is committed.
static inline void write_array(ParallelFile *file, const Rows *rows, Array array) {
    file_lasting_dataset(file, rows->name, array.name, array.slab, array.shape, array.values);
}
