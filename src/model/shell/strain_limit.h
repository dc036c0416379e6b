// `strain_limit`: a barrier in implicit and static stages (physics/shell/limit.h), and Provot's
// correction in explicit ones (model/shell/provot.h).
#pragma once

#include "model/model.h"

#define LIMIT_TROUBLE "the strain limit cannot be kept"
#define LIMIT_CURE                                                                                 \
    "see that the constraints and obstacles do not pull the shell further than its strain_limit "  \
    "lets it stretch, or raise that"

// Collective.
void add_strain_limits(Model *model);

// Collective. A start that is past a limit is bad input. Shares `u` with the ghosts.
void refuse_overstretch(const Model *model, Vec3 *u);

// Collective. Provot's correction leaves triangles past the barrier's onset, or past the limit.
// This moves the barrier out for each of them so that it has no energy at `u`, and it comes back as
// they shrink. Shares `u` with the ghosts.
void allow_present_stretch(const Model *model, Vec3 *u);
