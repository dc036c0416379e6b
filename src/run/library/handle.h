// What a Pliant is. Each call of the public interface is one attempt() over the code behind it.
#pragma once

#include "output/history.h"
#include "pliant.h"
#include "run/job.h"

#include <locale.h>

struct Pliant {
    Diagnostics diagnostics;
    Scope *scope, *loaded; // the second holds the last scene
    MPI_Comm comm;
    PliantObserver observer;
    locale_t locale;
    bool shares_options;
    PetscOptions options; // its own, unless it shares the program's

    Simulation *simulation; // both NULL unless a scene is loaded to be stepped
    Job *job;
    Scope *measured; // holds the readings of the present state, or is NULL
    Readings readings;
};

// Runs work(pliant, scope, arguments), and then closes the scope.
typedef void Work(Pliant *pliant, Scope *scope, const void *arguments);
PliantStatus make_call(Pliant *pliant, Work *work, const void *arguments);

// Both fail with bad input if there is none. The second is for a call that changes the state.
Simulation *loaded_simulation(const Pliant *pliant);
Simulation *changing_simulation(Pliant *pliant);

void forget_readings(Pliant *pliant);
// Closes any folder first.
void unload_scene(Pliant *pliant);

// Both fail with bad input that names the argument: if it is NULL, and if it is not the same number
// on all ranks. The second is collective.
void require_argument(Scope *scope, const void *pointer, const char *name);
void require_agreement(Scope *scope, const Team *team, double value, const char *name);

// Both give an index, or fail with bad input and a suggestion. `absence` starts the message, as in
// "the scene has no load". The obstacles count on from the bodies.
int find_name(Scope *scope, const char *name, const char *const *known, int count,
              const char *absence);
int find_body(Scope *scope, const Scene *scene, const char *name, bool or_obstacle);
