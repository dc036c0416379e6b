// The constraints of reduced bodies, which their bases meet by themselves. All is collective.
#pragma once

#include "model/state.h"

// After the constraints are made: tells the held parts from the free, and refuses any other.
void reduced_hold(Model *model);

// Gives the held vertices their reactions as their `imbalance`. Each bears what the whole mesh
// would ask of it in this shape. The basis does not balance the other vertices one by one, so the
// held ones share what the whole part then lacks, as equal springs would.
void reduced_find_reactions(const Model *model, const State *state, bool moving, Vec3 *imbalance);

// The mass that moves with each owned node beyond what the integrators know: that of a vertex whose
// part's frame stands still. Not collective.
double held_vertex_weight(const Model *model, Index node);
