// The directions in which nodes are held, and where they are to be.
#pragma once

#include "model/clock.h"
#include "model/constraints/leads.h"
#include "model/constraints/ties.h"
#include "model/rod/grips.h"
#include "model/shell/clamps.h"

typedef struct RigidHolds RigidHolds; // model/rigid/holds.c

// An owned node that is held along up to three independent directions, each by the first
// constraint that asks for it.
typedef struct {
    Index node;
    int count, constraint[3];
    Vec3 direction[3], dual[3]; // dual[k] · direction[l] is 1 for k = l, else 0
    Mat3 freedom;               // the projector onto the directions that stay free
    Vec3 start;                 // the initial displacement, without jitter
    bool moves;
    // At the time last set, within the held directions.
    Vec3 target, velocity, acceleration;
} Hold;

// A direction that a later constraint asks for again: the two must agree.
typedef struct {
    Index hold;
    int constraint;
    Vec3 direction;
} Repeat;

// What holds by forces, and not by taking unknowns away. Either may be NULL.
typedef struct {
    Ties *ties;
    Grips *grips;
} Fastening;

struct Constraints {
    const Model *model;
    Patch *selected;       // by each constraint
    double *vertex_totals; // of those, over all ranks
    Clamp *clamps;         // of each constraint
    Fastening *fastenings; // of each constraint
    Lead **leads;          // of each constraint; NULL without `follow`
    const Vec3 *u;         // the state's, once there is one
    Scope *active;         // holds what follows, which a release rebuilds
    double since;          // they hold beyond this time
    LIST(Hold) holds;
    LIST(Repeat) repeats;
    const Mat3 **freedom; // of each node, ghosts included; NULL where nothing is held
    RigidHolds *rigid;    // NULL unless a rigid body is held
};

// A force on angles is a pure moment. `u` must hold the ghosts' values.
void wrench_add_at_node(Wrench *wrench, const Model *model, const Vec3 *u, Index node, Vec3 force);

// Both collective. The second keeps the constraints that hold beyond `time`.
Constraints *constraints_create(Model *model);
void constraints_activate(Constraints *constraints, double time);

// Collective. Gives a model without constraints of its own these holds, for small motions alone.
void constraints_adopt(Constraints *constraints, Hold *holds, Index count);

// Notes that the state is on the targets of that time.
void constraints_arrive(Constraints *constraints, double time);

// See model_set_time().
void constraints_set_time(Constraints *constraints, double time, double duration);

static inline bool constraint_is_active(const Constraints *constraints, int c) {
    const Scene *scene = constraints->model->scene;
    return is_later(scene, scene->constraints[c].until, constraints->since);
}

// The projector onto the directions in which a node is not held, and what it leaves of a vector.
static inline Mat3 node_freedom(const Model *model, Index node) {
    const Mat3 *freedom = model->constraints->freedom[node];
    return freedom ? *freedom : diagonal(1);
}

static inline Vec3 node_free_part(const Model *model, Index node, Vec3 vector) {
    const Mat3 *freedom = model->constraints->freedom[node];
    return freedom ? apply(*freedom, vector) : vector;
}

// `value` with its held part replaced.
static inline Vec3 hold_impose(const Hold *hold, Vec3 value, Vec3 held) {
    return add(apply(hold->freedom, value), held);
}

// From displacement u to the target.
static inline Vec3 hold_way(const Hold *hold, Vec3 u) {
    return sub(hold_impose(hold, u, hold->target), u);
}

// Both collective. Replace the held parts of fields at the owned nodes, and make the rigid bodies'
// rigid. `a` may be NULL.
void constraints_impose_targets(const Constraints *constraints, Vec3 *u);
void constraints_impose_rates(const Constraints *constraints, const Vec3 *u, Vec3 *v, Vec3 *a);

// Removes the held part of a field at the owned nodes, but for the masses of rigid bodies.
void constraints_keep_free(const Constraints *constraints, Vec3 *field);

// The same, and leaves the rigid bodies only their free motions at u.
void constraints_keep_free_at(const Constraints *constraints, const Vec3 *u, Vec3 *field);

// Collective. Adds this rank's share of each constraint's reaction, given the force that each node
// lacks. The point must hold the ghosts' displacements.
void constraints_add_reactions(const Constraints *constraints, const Point *point,
                               const Vec3 *imbalance, Wrench *reactions);
