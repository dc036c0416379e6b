// A `moment` load, as a term. It keeps its direction, and so has no potential.
#pragma once

#include "model/selection.h"

// Collective. The selected vertices of a rod share it equally, and each passes its share to its
// segments. So do those of a rigid body, to their parts. The factor must stay where it is.
void add_couples(Model *model, const SceneLoad *given, const double *factor, const Patch *selected);
