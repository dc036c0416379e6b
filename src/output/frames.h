// The frames, with mesh.h5 and the series over them.
#pragma once

#include "model/fingerprint.h"
#include "output/rows.h"
#include "output/snapshot.h"

typedef struct Frames Frames;

// Collective. Keeps the first `kept` frames that the folder has and removes the rest, and writes
// the mesh unless it is there.
Frames *frames_open(Scope *scope, const Model *model, const Rows *rows, Fingerprints prints,
                    const char *folder, int kept);
// Collective.
void frames_write(Frames *frames, int number, const Snapshot *snapshot);

// A mode of vibration, of which a snapshot shows the height.
typedef struct {
    const Vec3 *about;      // the displacement in the middle
    double frequency, mass; // the second is φᵀ M φ for the shape as shown
} Swing;

// Collective. A frame that has the positions through one period too, and a series of those.
void frames_write_swing(Frames *frames, int number, const Snapshot *snapshot, Swing swing);

// See series_publish(). Does nothing but on rank 0.
void frames_publish(Frames *frames, bool urgent);
