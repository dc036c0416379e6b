// Contact as the rest of the program sees it: a term, and a report.
#pragma once

#include "contact/obstacles/obstacle.h"
#include "model/constraints/constraints.h"
#include "model/state.h"

typedef struct Contact Contact; // contact/private.h

// Collective. Adds its term to the model, unless contact is off. Says what is on.
Contact *contact_create(Model *model, const Obstacle *obstacles);

// Both collective, and one or the other comes before the first step. Under the barrier, the first
// parts what touches and refuses what crosses. The second follows the reading of a checkpoint.
void contact_start(Contact *contact, const State *state);
void contact_resume(Contact *contact, const State *state);

// Collective, after contact_resume(). If an obstacle's motion, or in a dynamic stage a
// constraint's, no longer passes through the state, refuses a jump that leaves things crossed or
// without a gap.
void contact_refuse_jump(Contact *contact, const State *state, bool is_dynamic);

// Collective, after a program has moved bodies in mid-run. Under the barrier it refuses what
// crosses, and parts what touches as at the start.
void contact_follow_jump(Contact *contact, const State *state);

// Of the last step that was settled. All but the first are the same on all ranks.
typedef struct {
    Vec3 *force;     // on each owned node
    Wrench *exerted; // by each obstacle
    double energy;
    double min_gap; // infinite if nothing is near
} ContactReport;

const ContactReport *contact_report(const Contact *contact);
