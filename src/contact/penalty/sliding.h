// Friction over explicit steps, which resolve the vibrations of a body that slides.
#pragma once

#include "contact/touch.h"

// Puts into its memory the forces with which a step ends at u. `past` is what it took over from, or
// NULL, and `phase` the step times the frequency of its vertex.
void sliding_remember(Touch *touch, const Touch *past, const Vec3 *u, double phase);
