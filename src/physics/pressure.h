// Pressure on a triangle, which turns and grows with it. It has no potential.
#pragma once

#include "physics/curved_face.h"

// After its two rest edges a stencil has three constants that the load keeps current: each node's
// share of the pressure, ∫ p Nₙ dA / A. A positive pressure pushes against the normal.
enum { PRESSURE_SHARES = 6 };

extern const Kernel pressure_kernel;

// On the face of a quadratic tet they are the pressure at its six nodes.
extern const Kernel curved_pressure_kernel;
