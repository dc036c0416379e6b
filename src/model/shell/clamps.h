// The edges of a shell whose slope a constraint holds: by `clamp`, or on a plane of `symmetry`.
#pragma once

#include "model/motion.h"
#include "model/selection.h"
#include "model/shell/held_hinges.h"

// A place in an owned node of angles.
typedef struct {
    Index node;
    int place;
} Slope;

typedef struct {
    LIST(Slope) slopes; // of a shell with angles
    HeldHinges *hinges; // of one with hinges, else NULL
    Turn turned;        // by the constraint's `motion`, when the state was last put on it
} Clamp;

// Collective. The edges with both ends among `selected`; for a symmetry, those in its plane.
Clamp clamp_create(Model *model, const SceneConstraint *given, const Patch *selected);

// Where the clamp wants a node of angles at `time`, which the state last had at `from`.
Vec3 clamp_target(const Model *model, const SceneConstraint *given, const Clamp *clamp, Index node,
                  Vec3 from, double time);
