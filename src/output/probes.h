// Points of the bodies that the history follows.
#pragma once

#include "model/model.h"

// The nodes of the probe's cell that this rank owns. The ranks' sums add up to the value.
typedef struct {
    int count;
    Index nodes[MAX_NODES];
    double weights[MAX_NODES];
} Probe;

// Collective. One for each of the scene's probes; one that misses its body is bad input.
const Probe *probes_locate(Scope *scope, const Model *model);
