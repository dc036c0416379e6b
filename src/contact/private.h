// What contact knows, for the files of this folder.
#pragma once

#include "contact/contact.h"
#include "contact/obstacles/walls.h"
#include "contact/search/nearby.h"
#include "contact/touch.h"

typedef struct Penalty Penalty; // contact/penalty/touches.h

struct Contact {
    Model *model;
    Surface *surface;
    Nearby *nearby;
    Penalty *penalty; // NULL with the barrier
    Vec3 *u;          // the state's, once the run has started

    bool is_stepping;
    bool is_explicit; // the step is revised once, and its forces are wanted only there
    bool is_running;  // the points' `end` is where the next step starts
    Span span;
    Stance *from, *to; // of each obstacle, at the two ends of the step
    Touches now;       // of the last revision
    Touches past;      // at the end of the last step; only their ids and memories hold
    double share;      // of Newton's last direction that was taken
    int revisions;     // in this step
    bool was_blocked;  // in any of them
    bool has_touches;  // on any rank, in `now`
    bool has_sunk;     // deep into penalty springs
    double *sums;      // scratch: two, and one for each body

    // What checkpoints hold.
    Records records;           // `past`, as last settled
    double *fit;               // of the owned nodes
    double *marks;             // of the obstacles' poses, as last settled
    double stiffness_per_mass; // of the barrier at its edge; 0 without a dynamic stage
    double load_per_mass;      // which then stands in
    ContactReport report;
};

static inline bool has_barrier(const Contact *contact) {
    return contact->model->scene->contact.method == CONTACT_BARRIER;
}

static inline bool has_lone_solve(const Contact *contact) {
    return contact->model->scene->solver.newton_steps == 1 && contact->span.inertia > 0;
}

static inline Points *contact_points(const Contact *contact) {
    return contact->nearby->points;
}

// Collective. Puts all points where they are at one time, and lists the pairs that are near. False
// if those are too many.
bool contact_stand(Contact *contact, const Point *point, double time);
// Collective. Makes the touches and the report of a run's first state.
void contact_report_start(Contact *contact, const Point *point, double time);
