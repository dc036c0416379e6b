// What tracking knows of one shell's patches, and where it wants them at the end of a step. All
// ranks have all of it, and every function is collective.
#pragma once

#include "model/clock.h"
#include "model/tracking/guide.h"
#include "model/tracking/patchwork.h"

// After a step. Checkpoints hold these numbers in this order.
typedef struct {
    Vec3 guide, speed;   // the guide's mean displacement, and its mean rate within the step
    Vec3 lag;            // from there to the patch's target, which something has held back
    Vec3 pull;           // the gradient by the patch's mean: the constraint's multiplier
    double acceleration; // the guide's largest of late
    double gap;          // between the patch's mean and the guide's
    double is_capped, is_touched;
} PatchState;

enum { PATCH_STATE_SIZE = sizeof(PatchState) / sizeof(double) };

// For the step under way.
typedef struct {
    double gentle, firm; // the most force on it, while its body touches something and while not
    Vec3 excess, dual;   // z and w of model/tracking/tracking.c, as last revised
    Mat3 stiffness;
} PatchStep;

// How a force on a patch's mean, which acts on each member by its weight, moves the mean.
typedef struct {
    Mat3 mass;    // the force for an acceleration
    Mat3 freedom; // the projector onto the directions in which constraints let it move at all
} Mobility;

struct Tracker {
    const Model *model;
    const Body *body;
    Patchwork patchwork;
    Guide *guide;
    Vec3 *samples; // of the guide, at the members
    Vec3 *means;   // scratch, for each patch
    PatchState *now, *past, *settled;
    PatchStep *steps;
    Mobility *mobilities;
    double mobile_since; // Constraints.since, when those were found
    bool is_active;      // in the step under way, or the last one
    bool is_solving;     // an implicit step is under way, in which it is active
    double time;         // at which the step ends
    bool has_stepped, has_revised, has_warned;
    Tracker *next; // of the model
};

#define EACH_TRACKER(model, each) /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */  \
    for (Tracker *each = (model)->trackers; (each); (each) = (each)->next)

// Not collective.
static inline bool is_tracked_at(const Model *model, const Body *body, double time) {
    const SceneTrack *track = &body->scene->track;
    return track->guide.given && !is_later(model->scene, time, track->until);
}

Tracker *tracker_create(Model *model, const Body *body);

// Whether a resumed run tracks, in its first step, a guide that is elsewhere than `past` has it.
bool tracker_has_other_guide(Tracker *tracker, Span span, double slack);

// At the first state of a run, or of such a guide.
void tracker_start(Tracker *tracker, const Point *point, double time);

// Brings `now` from `past` to the end of a step, which has no duration in statics, and sets the
// caps.
void tracker_aim(Tracker *tracker, double time, double duration);

static inline double tracker_cap(const Tracker *tracker, Index p) {
    return tracker->now[p].is_touched != 0 ? tracker->steps[p].gentle : tracker->steps[p].firm;
}

// From each patch's target to its mean at u, in the directions that are free. It lasts until the
// next call.
Vec3 *tracker_errors(const Tracker *tracker, const Vec3 *u);

// The step ends at u, with `is_capped` set.
void tracker_arrive(Tracker *tracker, const Vec3 *u);

// Adds to the members of a field what an impulse on each patch's mean adds to their velocities.
void tracker_kick(const Tracker *tracker, const Vec3 *impulses, double factor, Vec3 *field);
