// A body's motion is replaced between two steps. The caller knows only of vertices, so the unknowns
// that are none follow them: frames, amplitudes, and the angles of shells and rods. What
// constraints hold stays as it is.
//
// Both are collective, take the body's owned vertices in their order, and change nothing if they
// fail.
#pragma once

#include "model/state.h"

void move_body(Scope *scratch, const Model *model, const Body *body, const Vec3 *displacements,
               State *state);
void launch_body(Scope *scratch, const Model *model, const Body *body, const Vec3 *velocities,
                 State *state);
