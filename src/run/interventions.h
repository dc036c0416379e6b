// What a program that calls the library changes between two steps. All are collective. An array has
// the body's owned vertices, in their order.
#pragma once

#include "model/loads/loads.h"
#include "model/loads/tethers.h"
#include "run/simulation.h"

// The stage begins anew from such a state, which simulation_start() checks against the other
// bodies.
void set_position(Scope *scratch, Simulation *simulation, const Body *body, const Vec3 *values);
void set_displacement(Scope *scratch, Simulation *simulation, const Body *body, const Vec3 *values);
void set_velocity(Scope *scratch, Simulation *simulation, const Body *body, const Vec3 *values);

// While a restart is planned: puts the bodies back where they were before it.
void undo_jumps(Simulation *simulation);

// These act from now on, and so the accelerations jump with them.
void set_outside_force(Scope *scratch, Simulation *simulation, const Body *body,
                       const Vec3 *values);
void set_load_factor(Scope *scratch, Simulation *simulation, int load, double factor);

// This is as it will be at the end of the next step, since a stiff spring must not jump.
void set_tether(Simulation *simulation, const Body *body, Tether tether);

// After a checkpoint was read. What it holds of these takes the place of all that was set before.
void resume_interventions(Simulation *simulation);
