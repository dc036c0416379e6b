// A spring of no length from one vertex of each body to a point, which a program moves through the
// library. On a rigid or reduced body it acts on the part's own nodes, so a lean model has it too.
#pragma once

#include "model/model.h"

typedef struct {
    GlobalId vertex;
    double stiffness; // 0 if there is no spring
    Vec3 target;
} Tether;

// Adds the term. A lean model gets the springs of the whole one.
void add_tethers(Model *model);

bool tether_pulls(const Model *model, int body);

// Both collective, and for the whole model. The first tells if more than the target has changed.
// The second follows the reading of a checkpoint, and lets go of any that it lacks, and tells if
// one pulls.
bool tethers_set(const Model *model, const Body *body, Tether tether);
bool tethers_resume(const Model *model);

// Adds the force of a body's spring as it acts on the vertex itself, in the whole model.
void tether_add_force(const Model *model, const Body *body, const Vec3 *u, Vec3 *force);
