// A skin of well-shaped triangles of the right size, by splits, collapses, flips and smoothing
// (Botsch and Kobbelt 2004). No edit changes the topology.
#pragma once

#include "meshing/sizing.h"

// Adds to `sizing` the details that turn out to need shorter edges, so that lengths grow gently
// away from them.
Skin remesh(Scope *scope, const Shape *shape, Sizing *sizing, int seed, int threads);
