// Surface tension on a face of a solid's skin: its one parameter times the area that it has gained.
#pragma once

#include "physics/kernel.h"

extern const Kernel surface_tension_kernel, curved_surface_tension_kernel;
