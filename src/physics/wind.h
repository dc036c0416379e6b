// Wind on a triangle: along the normal, drag × the square of the relative normal speed, per area as
// it is now. Each corner stands for a third of that. It has no potential.
#pragma once

#include "physics/curved_face.h"

// Its one parameter is the drag. After its two rest edges a stencil has nine constants that the
// load keeps current: the air's velocity at each corner.
enum { WIND_VELOCITIES = 6 };

extern const Kernel wind_kernel;

// The same on the face of a quadratic tet, with the air's velocity at its six nodes. It is
// integrated over the face.
extern const Kernel curved_wind_kernel;
