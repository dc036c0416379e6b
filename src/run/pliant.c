// The public interface: each call is one attempt() over the code behind it.
#include "pliant.h"

#include "parallel/petsc_calls.h"
#include "run/describe.h"
#include "run/time_loop.h"
#include "run/vibrate.h"

#include <stdlib.h>

struct Pliant {
    Diagnostics diagnostics;
    Scope *scope, *loaded; // the second holds the last scene
    MPI_Comm comm;
    PliantObserver observer;
    Simulation *simulation; // from when a scene is loaded until it is run
};

// The arguments of whichever call is being made.
typedef struct {
    Pliant *pliant;
    const char *path;
    const char *const *overrides;
    int override_count;
    FILE *stream;
    bool json;
    const PliantRunOptions *options;
    bool *finished;
    const PliantModeOptions *mode_options;
} Call;

const char *pliant_version(void) {
    return PLIANT_VERSION;
}

static void pass_on_log(void *user, LogLevel level, const char *line) {
    const PliantObserver *observer = user;
    observer->log(observer->user, level == LOG_WARNING ? PLIANT_WARNING : PLIANT_NOTE, line);
}

Pliant *pliant_create(MPI_Comm comm, PliantObserver observer) {
    Pliant *pliant = calloc(1, sizeof *pliant);
    Scope *scope = pliant ? scope_root(&pliant->diagnostics) : NULL;
    if (!scope) {
        free(pliant);
        return NULL;
    }
    int rank;
    MPI_Comm_rank(comm, &rank);
    *pliant = (Pliant){
        .scope = scope, .comm = comm, .observer = rank == 0 ? observer : (PliantObserver){0}};
    pliant->diagnostics.log = pliant->observer.log ? pass_on_log : NULL;
    pliant->diagnostics.user = &pliant->observer;
    return pliant;
}

void pliant_destroy(Pliant *pliant) {
    if (pliant)
        scope_close(pliant->scope);
    free(pliant);
}

const char *pliant_message(const Pliant *pliant) {
    return pliant->diagnostics.outcome == SUCCESS ? "" : pliant->diagnostics.message;
}

// Meanwhile PETSc returns its errors without printing a trace.
static PliantStatus make_call(void (*work)(void *), Call call) {
    (void)PetscPushErrorHandler(PetscReturnErrorHandler, NULL);
    const Outcome outcome = attempt(call.pliant->scope, work, &call);
    (void)PetscPopErrorHandler();
    return (PliantStatus)outcome;
}

static Simulation *read_scene(const Call *call, Purpose purpose) {
    Pliant *pliant = call->pliant;
    if (pliant->loaded)
        scope_close(pliant->loaded);
    pliant->simulation = NULL;
    Scope *scope = pliant->loaded = scope_open(pliant->scope);
    return simulation_create(scope, pliant->comm, scope_format(scope, "%s", call->path),
                             call->overrides, call->override_count, purpose);
}

static void load(void *argument) {
    const Call *call = argument;
    call->pliant->simulation = read_scene(call, FOR_STEPS);
}

PliantStatus pliant_load(Pliant *pliant, const char *scene, const char *const *overrides,
                         int override_count) {
    return make_call(load, (Call){pliant, scene, overrides, override_count});
}

static Simulation *fresh_simulation(const Pliant *pliant) {
    if (!pliant->simulation)
        fail_input(pliant->scope, (Place){0},
                   "no scene stands at its start; call pliant_load() first");
    return pliant->simulation;
}

static void describe(void *argument) {
    const Call *call = argument;
    Simulation *simulation = fresh_simulation(call->pliant);
    simulation_start(simulation);
    describe_simulation(simulation, call->stream, call->json);
}

PliantStatus pliant_describe(Pliant *pliant, FILE *stream, bool json) {
    return make_call(describe, (Call){pliant, .stream = stream, .json = json});
}

static void run(void *argument) {
    const Call *call = argument;
    Simulation *simulation = fresh_simulation(call->pliant);
    call->pliant->simulation = NULL;
    *call->finished = run_simulation(simulation, call->options, call->pliant->observer);
}

PliantStatus pliant_run(Pliant *pliant, const PliantRunOptions *options) {
    bool finished;
    const PliantStatus status =
        make_call(run, (Call){pliant, .options = options, .finished = &finished});
    return status == PLIANT_OK && !finished ? PLIANT_STOPPED : status;
}

static void vibrate(void *argument) {
    const Call *call = argument;
    find_and_write_modes(read_scene(call, FOR_MODES), call->mode_options);
}

PliantStatus pliant_modes(Pliant *pliant, const char *scene, const char *const *overrides,
                          int override_count, const PliantModeOptions *options) {
    return make_call(vibrate,
                     (Call){pliant, scene, overrides, override_count, .mode_options = options});
}
