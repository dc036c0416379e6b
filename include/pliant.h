// Pliant as a library. docs/library.md has an example, and more on each function.
//
// A function that gives a PliantStatus is collective over the communicator, and so are
// pliant_create() and pliant_destroy(). Call them from the thread that started MPI. The library
// never exits or prints.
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
    PLIANT_STOPPED = 75 // before the end, with a checkpoint in any folder
} PliantStatus;

typedef enum { PLIANT_NOTE, PLIANT_WARNING } PliantLevel;

typedef struct {
    double time, start, end;         // `start` is where this job took the run up
    long long steps, newton, krylov; // since time 0
    double seconds;                  // since this job began
} PliantProgress;

// Called on rank 0 only. Either function may be NULL, and neither may call the library.
typedef struct {
    void (*log)(void *user, PliantLevel level, const char *line);
    void (*progress)(void *user, const PliantProgress *progress); // before and after steps
    void *user;
} PliantObserver;

// ---- Starting and ending

const char *pliant_version(void);

// For a program that does not start both MPI and PETSc itself. The first starts those that are not
// running, and the second ends those alone. Both are collective over MPI_COMM_WORLD.
PliantStatus pliant_initialize(void);
void pliant_finalize(void);

// NULL without memory.
Pliant *pliant_create(MPI_Comm comm, PliantObserver observer);
// Closes any folder first.
void pliant_destroy(Pliant *pliant);

// Why the last call failed. It belongs to `pliant`, and lasts until the next call.
const char *pliant_message(const Pliant *pliant);

// A scene's solvers have PETSc options of their own, from `solver.petsc`. With this call before the
// first load they use the program's too, and a scene's join those while it is loaded.
PliantStatus pliant_share_petsc_options(Pliant *pliant);

// ---- Scenes

// Reads and checks a scene and its meshes, in place of any earlier one. Each override is KEY=VALUE,
// as for --set.
PliantStatus pliant_load(Pliant *pliant, const char *scene, const char *const *overrides,
                         int override_count);

// Rank 0 writes what `pliant check` shows.
PliantStatus pliant_describe(Pliant *pliant, FILE *stream, bool json);

// The bodies and then the obstacles, counted from 0. Both give NULL past the last. The kind is a
// body's `type`, or an obstacle's shape, such as "plane".
const char *pliant_body_name(const Pliant *pliant, int index);
const char *pliant_body_kind(const Pliant *pliant, int index);

// ---- Stepping

// Any may be left zero, as they all are for NULL. The first four are the options of `pliant run`.
typedef struct {
    const char *folder; // without one, nothing is written
    bool overwrite, resume;
    const char *from;
    double seconds;                    // from now, within which the run is to stop
    const volatile sig_atomic_t *stop; // the run stops soon after this is set on any rank
} PliantRunOptions;

// Has the steps that follow write their results and checkpoints, as `pliant run` does. A run has
// one folder, which closes by itself when the run ends, stops or fails.
PliantStatus pliant_open(Pliant *pliant, const PliantRunOptions *options);

PliantStatus pliant_step(Pliant *pliant);
// Steps to that time, or to the scene's end if that is sooner.
PliantStatus pliant_advance(Pliant *pliant, double time);
// Opens, and advances to the end.
PliantStatus pliant_run(Pliant *pliant, const PliantRunOptions *options);

// Writes a checkpoint in the open folder now.
PliantStatus pliant_checkpoint(Pliant *pliant);
// Ends the run before its end, with a checkpoint if a folder is open. It can still be read.
PliantStatus pliant_close(Pliant *pliant);

PliantProgress pliant_progress(const Pliant *pliant);
// False without a scene, and once the run has ended or was closed.
bool pliant_can_step(const Pliant *pliant);

// ---- State and loads

// Rows `first` to `first + rows - 1` of `total`, one after another, of `width` numbers each. There
// is a row for each vertex or cell, in the order of mesh.h5, whatever the number of ranks.
typedef struct {
    double *values;
    long long first, rows, total;
    int width;
} PliantArray;

// All the rows on each rank, or its share of them. A share depends only on `total` and the rank.
typedef enum { PLIANT_WHOLE, PLIANT_SHARE } PliantExtent;

// Any array that mesh.h5 or a frame can have for that body or obstacle, or a body's "mass",
// "radius" or "force". Give it to pliant_free_array() afterwards.
PliantStatus pliant_get(Pliant *pliant, const char *body, const char *name, PliantExtent extent,
                        PliantArray *array);
void pliant_free_array(PliantArray *array);

// A body's "position", "displacement" or "velocity"; or the "force" on its vertices from outside
// the scene, which stays until it is set again. The array must hold this rank's share at least.
PliantStatus pliant_set(Pliant *pliant, const char *body, const char *name,
                        const PliantArray *array);

// From now on, a load of the scene is so many times what the scene says.
PliantStatus pliant_scale_load(Pliant *pliant, const char *load, double factor);

// Ties a vertex to a point by a spring of no length, in place of the body's earlier one. A
// stiffness of 0 lets go.
PliantStatus pliant_pull(Pliant *pliant, const char *body, long long vertex, const double target[3],
                         double stiffness);

// What a column of history.csv would have now: an energy, a probe or a reaction.
PliantStatus pliant_measure(Pliant *pliant, const char *column, double *value);

// ---- Modes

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

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
