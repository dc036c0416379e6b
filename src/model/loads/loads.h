// Gravity and the scene's loads. Those that do not depend on the shape are summed into one field;
// a pressure, a wind or a moment becomes a term. So do all on a reduced body
// (model/reduced/loads.h).
#pragma once

#include "model/selection.h"

typedef struct {
    const Model *model;
    const SceneLoad *scene;
    double factor; // of what the scene says: 1, unless a program has changed it
    Patch patch;
    double size;              // of the patch at rest, over all ranks
    Patch points;             // the owned nodes of the patch
    double *shares;           // of `size`, for each of those
    Assembly *follower;       // of a pressure or a wind
    const double *own_limits; // then the force limit that each point has without it
} Load;

struct Loads {
    const Model *model;
    Load *items;
    Vec3 *force;  // on each owned node, at the time last set
    Vec3 *steady; // the part of it that never changes, or NULL if that is all
    double time;
    Vec3 *outside;   // what a program has put on each owned vertex
    bool is_changed; // that, or a factor
};

// Collective.
Loads *loads_create(Model *model);
// Collective. After a factor or the outside forces have changed. The time must then be set.
void loads_refresh(Loads *loads);
// May complain.
void loads_set_time(Loads *loads, double time);
// Keeps a pressure or a wind from being taken for an instability, in a step of this length.
void loads_raise_force_limits(const Loads *loads, double step);

// Both may complain. A load is as it acts on the shape at rest, and the ghosts get junk.
void load_add_forces(const Load *load, double time, Vec3 *force);
Vec3 gravity_at(const Model *model, Index node, double time);

// Collective. The most that wind slows any node, per time, while the bodies are slow beside it.
double loads_damping_rate(const Loads *loads);

// Collective. The resultant of a load on the body at rest, and that of gravity on a body.
Vec3 load_total(const Load *load, double time);
Vec3 body_weight(const Model *model, const Body *body, double time);
