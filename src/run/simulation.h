// A scene that is set up and ready to run.
#pragma once

#include "contact/contact.h"
#include "contact/obstacle.h"
#include "output/messages.h"
#include "output/probes.h"
#include "run/course.h"

typedef struct {
    Scope *scope;
    Phases *phases;
    Team team;
    Messages *messages;
    Bytes source; // the text of the scene's file
    const Scene *scene;
    Model *model;
    const Obstacle *obstacles;
    Contact *contact;
    State *state;
    const Probe *probes;
    TimeIntegrator *integrator;
    Course *course;
    bool has_started;
} Simulation;

// Collective. Meets here all the bad input that can be foreseen, before any result is touched. For
// modes it has no contact, probes, integrator or course.
Simulation *simulation_create(Scope *scope, MPI_Comm comm, const char *path,
                              const char *const *overrides, int override_count, Purpose purpose);

// Collective. The rest of the set-up, which only a run from t = 0 needs and which may refuse it.
void simulation_start(Simulation *simulation);

// Collective. The integrator may step a lean model (model/lean.h). This brings the whole one and
// its state to where that is.
void simulation_show(const Simulation *simulation);
