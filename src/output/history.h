// What the rows of history.csv hold.
#pragma once

#include "output/history_file.h"
#include "output/probes.h"
#include "output/snapshot.h"

typedef struct History History;

// What the integrator did for a row: its last step, and its iterations since the row before.
typedef struct {
    double step_size;
    int64_t newton, krylov;
} Effort;

// A row, with the names of its columns.
typedef struct {
    Names names;
    const double *values;
} Readings;

// Collective.
Readings take_readings(Scope *scope, const Snapshot *snapshot, const Probe *probes, Effort effort);

// Both collective. The first keeps the rows up to `last_step` that the folder has, and takes the
// columns from a snapshot.
History *history_open(Scope *scope, const Snapshot *snapshot, const Probe *probes,
                      const char *folder, int64_t last_step);
void history_write(History *history, const Snapshot *snapshot, Effort effort);

// Puts the rows so far on the disk.
void history_sync(const History *history);
