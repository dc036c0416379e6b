// Pliant as a library.
//
// The caller initialises MPI, with at least MPI_THREAD_FUNNELED, and PETSc. Every function that
// takes a Pliant is collective, except pliant_message(). The library never exits or prints.
#ifndef PLIANT_H
#define PLIANT_H

#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct Pliant Pliant;

// The values are the exit codes of the commands. All ranks get the same one, except for a system
// fault: only the ranks that met it return, the others may wait for ever, and so the caller must
// end the job with MPI_Abort, without pliant_destroy().
typedef enum {
    PLIANT_OK = 0,
    PLIANT_SYSTEM_FAULT = 1,
    PLIANT_BAD_INPUT = 2,
    PLIANT_SOLVE_FAILED = 3,
    PLIANT_STOPPED = 75 // before the end, with a checkpoint to resume from
} PliantStatus;

typedef enum { PLIANT_NOTE, PLIANT_WARNING } PliantLevel;

typedef struct {
    double time, start, end;         // `start` is where this call took the run up
    long long steps, newton, krylov; // since time 0
    double seconds;                  // since this call's first step
} PliantProgress;

// Called on rank 0 only. Either function may be NULL.
typedef struct {
    void (*log)(void *user, PliantLevel level, const char *line);
    void (*progress)(void *user, const PliantProgress *progress); // before and after steps
    void *user;
} PliantObserver;

const char *pliant_version(void);

// NULL without memory.
Pliant *pliant_create(MPI_Comm comm, PliantObserver observer);
void pliant_destroy(Pliant *pliant);

// Reads and checks a scene and its meshes, in place of any earlier one. Each override is KEY=VALUE,
// as for --set.
PliantStatus pliant_load(Pliant *pliant, const char *scene, const char *const *overrides,
                         int override_count);

// Rank 0 writes what `pliant check` shows.
PliantStatus pliant_describe(Pliant *pliant, FILE *stream, bool json);

// All but `folder` may be left zero. The first four are the options of `pliant run`.
typedef struct {
    const char *folder;
    bool overwrite, resume;
    const char *from;
    double seconds;                    // within which the call is to return
    const volatile sig_atomic_t *stop; // the run stops soon after this is set on any rank
} PliantRunOptions;

// Runs the loaded scene to its end, or until it must stop. To run again, load it again.
PliantStatus pliant_run(Pliant *pliant, const PliantRunOptions *options);

// All but the first two may be left zero. The first four are the options of `pliant modes`.
typedef struct {
    const char *folder;
    int count;
    double near;
    bool overwrite;
    double *frequencies; // gets `count` of them, rising
} PliantModeOptions;

// Reads a scene, which needs no `time`, in place of any loaded one, and finds its modes of
// vibration.
PliantStatus pliant_modes(Pliant *pliant, const char *scene, const char *const *overrides,
                          int override_count, const PliantModeOptions *options);

// Why the last call failed. It belongs to `pliant`, and lasts until the next call.
const char *pliant_message(const Pliant *pliant);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
