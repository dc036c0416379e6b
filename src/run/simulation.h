// A scene that is set up and ready to run.
#pragma once

#include "contact/contact.h"
#include "contact/obstacles/obstacle.h"
#include "output/messages.h"
#include "output/probes.h"
#include "output/rows.h"
#include "output/snapshot.h"
#include "run/course.h"

// How things stood before a program set their motion.
typedef struct {
    Scope *scope;
    const Vec3 *u;
    Vec3 *lead;       // of the carried acceleration over the true one, in the integrator's model
    bool *has_jumped; // each body
} Restart;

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
    const Rows *rows; // once they were needed
    bool has_started;
    bool is_steered;  // by a program, since it was loaded
    Restart *restart; // NULL unless the stage is to begin anew
} Simulation;

// Collective. Meets here all the bad input that can be foreseen, before any result is touched. For
// modes it has no contact, probes, integrator or course.
Simulation *simulation_create(Scope *scope, MPI_Comm comm, const char *path,
                              const char *const *overrides, int override_count, Purpose purpose);

// Collective. Makes a state that no step or checkpoint has left ready to go on from, or refuses it:
// the first of a run, and one that a program has set.
void simulation_start(Simulation *simulation);

// Has that begin the stage anew, or no longer. The first is collective.
Restart *simulation_plan_restart(Simulation *simulation);
void simulation_drop_restart(Simulation *simulation);

// Collective. The integrator may step a lean model (model/reduced/lean.h). This brings the whole
// one and its state to where that is.
void simulation_show(const Simulation *simulation);

// Both collective. The second is for each body, and then each obstacle.
Snapshot simulation_snapshot(Scope *scope, const Simulation *simulation);
const Rows *simulation_rows(Simulation *simulation);
