// Where a constraint's `follow` leads its vertices.
#pragma once

#include "model/clock.h"
#include "model/tracking/guide.h"

typedef struct {
    Guide *guide;
    Index first_node, *place_of; // each owned vertex of the body, among those selected
    RateStencil stencil;
    Vec3 *samples[RATE_TIMES];
} Lead;

// Both collective.
Lead *lead_create(Model *model, const SceneConstraint *given, const Patch *selected);
void lead_sample(Lead *lead, const RateStencil *stencil);

// At one of the times last sampled.
Vec3 lead_displacement(const Lead *lead, Index node, double time);
