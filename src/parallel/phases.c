#include "parallel/phases.h"

#include "base/timer.h"
#include "parallel/petsc_calls.h"

static const struct {
    const char *key, *event;
    Phase holder;
} PHASES[PHASE_COUNT] = {
    [PHASE_TOTAL] = {"total", "PliantTotal"},
    [PHASE_SETUP] = {"setup", "PliantSetup", PHASE_TOTAL},
    [PHASE_STEPPING] = {"stepping", "PliantStepping", PHASE_TOTAL},
    [PHASE_FORCES] = {"forces", "PliantForces", PHASE_STEPPING},
    [PHASE_HALO] = {"halo", "PliantHalo", PHASE_STEPPING},
    [PHASE_HESSIAN] = {"hessian", "PliantHessian", PHASE_STEPPING},
    [PHASE_SOLVE] = {"solve", "PliantSolve", PHASE_STEPPING},
    [PHASE_CONTACT] = {"contact", "PliantContact", PHASE_STEPPING},
    [PHASE_OUTPUT] = {"output", "PliantOutput", PHASE_TOTAL},
    [PHASE_CHECKPOINT] = {"checkpoint", "PliantCheckpoint", PHASE_OUTPUT},
};

const char *phase_key(Phase phase) {
    return PHASES[phase].key;
}

// petsclog.h counts the MPI calls of PETSc, and of every file that includes it.
static Cost read_meters(void) {
    Cost now = {wall_time()};
#if PetscDefined(USE_LOG)
    now.messages = petsc_send_ct + petsc_isend_ct;
    now.bytes = petsc_send_len + petsc_isend_len;
    now.reductions = petsc_allreduce_ct + petsc_gather_ct + petsc_scatter_ct;
#endif
    return now;
}

static void end_all(void *phases) {
    phase_end(phases, PHASE_TOTAL);
}

Phases *phases_create(Scope *scope) {
    Phases *phases = NEW(scope, Phases, 1);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        PETSC(scope, PetscLogEventRegister(PHASES[phase].event, PETSC_OBJECT_CLASSID,
                                           &phases->events[phase]));
    phase_begin(phases, PHASE_TOTAL);
    scope_defer(scope, end_all, phases);
    return phases;
}

void phase_begin(Phases *phases, Phase phase) {
    if (phase != PHASE_TOTAL && !phases->is_open[PHASES[phase].holder])
        return;
    (void)PetscLogEventBegin(phases->events[phase], 0, 0, 0, 0);
    phases->is_open[phase] = true;
    phases->at_start[phase] = read_meters();
}

void phase_end(Phases *phases, Phase phase) {
    if (!phases->is_open[phase])
        return;
    for (Phase inner = phase + 1; inner < PHASE_COUNT; inner++)
        if (PHASES[inner].holder == phase)
            phase_end(phases, inner);
    phases->spent[phase] = phase_cost(phases, phase);
    phases->is_open[phase] = false;
    (void)PetscLogEventEnd(phases->events[phase], 0, 0, 0, 0);
}

Cost phase_cost(const Phases *phases, Phase phase) {
    const Cost spent = phases->spent[phase], start = phases->at_start[phase];
    if (!phases->is_open[phase])
        return spent;
    const Cost now = read_meters();
    return (Cost){spent.seconds + (now.seconds - start.seconds),
                  spent.messages + now.messages - start.messages,
                  spent.bytes + now.bytes - start.bytes,
                  spent.reductions + now.reductions - start.reductions};
}
