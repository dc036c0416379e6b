// The constraints that hold by forces: attachments to bodies, and the clamps of rods. All is
// collective.
#pragma once

#include "model/constraints/constraints.h"

Fastening fastening_create(Model *model, const SceneConstraint *given, const Patch *selected);

// Fastens the bodies as they start; `u` must hold the ghosts' values.
void fastenings_start(const Constraints *constraints, const Vec3 *u);

// Keeps those that the constraints keep.
void fastenings_activate(const Constraints *constraints, Scope *scratch);

// What segment_twist() needs of the clamps, at every node.
const Vec3 *fastenings_gripped(Scope *scope, const Constraints *constraints, const Vec3 *u);
