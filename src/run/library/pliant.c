// The public interface: the life of a Pliant, and how each call is made.
#include "run/library/handle.h"

#include "parallel/petsc_calls.h"
#include "run/library/host.h"

#include <stdlib.h>

const char *pliant_version(void) {
    return PLIANT_VERSION;
}

static void pass_on_log(void *user, LogLevel level, const char *line) {
    const PliantObserver *observer = user;
    observer->log(observer->user, level == LOG_WARNING ? PLIANT_WARNING : PLIANT_NOTE, line);
}

Pliant *pliant_create(MPI_Comm comm, PliantObserver observer) {
    Pliant *pliant = calloc(1, sizeof *pliant);
    const locale_t locale = pliant ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    Scope *scope = locale ? scope_root(&pliant->diagnostics) : NULL;
    if (!scope) {
        if (locale)
            freelocale(locale);
        free(pliant);
        return NULL;
    }
    int rank = 0;
    MPI_Comm own = MPI_COMM_NULL;
    if (mpi_is_running() && comm != MPI_COMM_NULL) {
        MPI_Comm_dup(comm, &own);
        MPI_Comm_rank(own, &rank);
    }
    *pliant = (Pliant){.scope = scope,
                       .comm = own,
                       .observer = rank == 0 ? observer : (PliantObserver){0},
                       .locale = locale};
    pliant->diagnostics.log = pliant->observer.log ? pass_on_log : NULL;
    pliant->diagnostics.user = &pliant->observer;
    return pliant;
}

void unload_scene(Pliant *pliant) {
    if (pliant->job)
        job_close(pliant->job);
    if (pliant->loaded)
        scope_close(pliant->loaded);
    pliant->loaded = pliant->measured = NULL;
    pliant->simulation = NULL;
    pliant->job = NULL;
}

static void unload(Pliant *pliant, Scope *scope, const void *arguments) {
    (void)scope, (void)arguments;
    unload_scene(pliant);
}

// A job that fails to close is closed all the same. What holds objects of a PETSc that has ended
// cannot be freed.
void pliant_destroy(Pliant *pliant) {
    if (!pliant || pliant_close(pliant) == PLIANT_SYSTEM_FAULT ||
        (pliant->loaded && make_call(pliant, unload, NULL) != PLIANT_OK))
        return;
    (void)PetscOptionsDestroy(&pliant->options);
    if (pliant->comm != MPI_COMM_NULL && mpi_is_running())
        MPI_Comm_free(&pliant->comm);
    scope_close(pliant->scope);
    freelocale(pliant->locale);
    free(pliant);
}

const char *pliant_message(const Pliant *pliant) {
    return pliant->diagnostics.outcome == SUCCESS ? "" : pliant->diagnostics.message;
}

static void share_options(Pliant *pliant, Scope *scope, const void *arguments) {
    (void)arguments;
    if (pliant->loaded)
        fail_input(scope, (Place){0},
                   "PETSc's options can be shared only before a scene is loaded");
    pliant->shares_options = true;
}

PliantStatus pliant_share_petsc_options(Pliant *pliant) {
    return make_call(pliant, share_options, NULL);
}

typedef struct {
    Pliant *pliant;
    Work *work;
    const void *arguments;
    Scope *scope;
} Call;

static void do_work(void *argument) {
    Call *call = argument;
    call->scope = scope_open(call->pliant->scope);
    call->work(call->pliant, call->scope, call->arguments);
}

static void prepare_host(void *argument) {
    Pliant *pliant = argument;
    if (!host_is_running())
        fail_input(pliant->scope, (Place){0},
                   "PETSc is not running; call pliant_initialize() first");
    if (pliant->comm == MPI_COMM_NULL)
        fail_input(
            pliant->scope, (Place){0},
            "pliant_create() got MPI_COMM_NULL on this rank, or came before MPI had started");
    if (!pliant->options)
        PETSC(pliant->scope, PetscOptionsCreate(&pliant->options));
}

PliantStatus make_call(Pliant *pliant, Work *work, const void *arguments) {
    if (attempt(pliant->scope, prepare_host, pliant) != SUCCESS)
        return (PliantStatus)pliant->diagnostics.outcome;
    const HostSettings settings =
        host_borrow(pliant->locale, pliant->shares_options ? NULL : pliant->options);
    Call call = {pliant, work, arguments};
    const Outcome outcome = attempt(pliant->scope, do_work, &call);
    if (outcome != SYSTEM_FAULT)
        scope_close(call.scope);
    host_give_back(settings);
    return (PliantStatus)outcome;
}

Simulation *loaded_simulation(const Pliant *pliant) {
    if (!pliant->simulation)
        fail_input(pliant->scope, (Place){0}, "no scene is loaded; call pliant_load() first");
    return pliant->simulation;
}

void forget_readings(Pliant *pliant) {
    if (pliant->measured)
        scope_close(pliant->measured);
    pliant->measured = NULL;
}

Simulation *changing_simulation(Pliant *pliant) {
    Simulation *simulation = loaded_simulation(pliant);
    job_expect_change(pliant->job);
    forget_readings(pliant);
    return simulation;
}

void require_argument(Scope *scope, const void *pointer, const char *name) {
    if (!pointer)
        fail_input(scope, (Place){0}, "the argument `%s` is NULL", name);
}

void require_agreement(Scope *scope, const Team *team, double value, const char *name) {
    double extremes[] = {isnan(value), isnan(value) ? 0 : value, isnan(value) ? 0 : -value};
    team_max(team, extremes, COUNT_OF(extremes));
    if (extremes[0] > 0)
        fail_input(scope, (Place){0}, "the argument `%s` is not a number", name);
    if (extremes[1] != -extremes[2])
        fail_input(scope, (Place){0}, "the argument `%s` is %.17g on one rank and %.17g on another",
                   name, -extremes[2], extremes[1]);
}
