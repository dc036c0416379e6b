#include "cli/launcher.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

// Slurm's comes last, since an mpirun inside a job step inherits it.
static const struct {
    const char *size, *rank;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"PMI_SIZE", "PMI_RANK"}, // MPICH, Intel MPI, srun --mpi=pmi2
    {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
};

Launch read_launch(void) {
    for (int l = 0; l < COUNT_OF(LAUNCHERS); l++) {
        const char *size = getenv(LAUNCHERS[l].size), *rank = getenv(LAUNCHERS[l].rank);
        if (size)
            return (Launch){LAUNCHERS[l].size, strtol(size, NULL, 10),
                            rank ? strtol(rank, NULL, 10) : 0};
    }
    return (Launch){0};
}

bool has_mpi(void) {
    int started;
    MPI_Initialized(&started);
    return started;
}

bool is_first_rank(void) {
    int rank = 0;
    if (has_mpi())
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

bool is_foreign(Launch launch) {
    int ranks = 1;
    if (has_mpi())
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks == 1 && launch.size > 1;
}

void refuse_foreign_launcher(Scope *scope, Launch launch) {
    if (!is_foreign(launch))
        return;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(library, &length);
    fail_input(scope, (Place){0},
               "the launcher started %ld ranks, but MPI sees only one; use the mpirun of the MPI "
               "that Pliant was built with (%.*s), or an `srun --mpi=...` that it supports. If "
               "each is meant to run alone, unset %s",
               launch.size, (int)strcspn(library, ",\n"), library, launch.variable);
}
