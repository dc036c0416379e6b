// What each phase of a run costs this rank, for summary.json and for PETSc's -log_view.
#pragma once

#include "base/scope.h"

#include <petscsys.h>
#include <stdbool.h>

typedef enum {
    PHASE_TOTAL, // holds all the others
    PHASE_SETUP,
    PHASE_STEPPING, // holds the next five
    PHASE_FORCES,
    PHASE_HALO,
    PHASE_HESSIAN,
    PHASE_SOLVE,
    PHASE_CONTACT,
    PHASE_OUTPUT, // holds the next
    PHASE_CHECKPOINT,
    PHASE_COUNT
} Phase;

// Messages and their bytes are those sent to one rank. Reductions are all collective calls.
typedef struct {
    double seconds, messages, bytes, reductions;
} Cost;

typedef struct {
    Cost spent[PHASE_COUNT], at_start[PHASE_COUNT];
    bool is_open[PHASE_COUNT];
    PetscLogEvent events[PHASE_COUNT];
} Phases;

const char *phase_key(Phase phase);

// PHASE_TOTAL is open until the scope closes.
Phases *phases_create(Scope *scope);

// A phase counts only inside the one that holds it: the forces behind a frame are output.
void phase_begin(Phases *phases, Phase phase);
// Also ends the phases inside it that a failure left open.
void phase_end(Phases *phases, Phase phase);

// So far, even if it is open.
Cost phase_cost(const Phases *phases, Phase phase);
