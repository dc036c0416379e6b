// What mpirun, srun and their like tell a process through its environment.
#pragma once

#include "base/diagnostics.h"

typedef struct {
    const char *variable; // that gave the size, or NULL
    long size, rank;
} Launch;

// Before MPI starts, which may set the same variables.
Launch read_launch(void);

bool has_mpi(void);
bool is_first_rank(void);

// The launcher of another MPI starts ranks that each believe they are alone, and would all write
// the same files.
bool is_foreign(Launch launch);
void refuse_foreign_launcher(Scope *scope, Launch launch);
