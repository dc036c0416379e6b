// How the nodes follow a rigid motion, which costs no energy, and which preconditioners must know.
#pragma once

#include "model/model.h"
#include "physics/rigid/quartet.h"

// A translation t and a small turn ω move a vertex by t + ω × position, and angles by axes ω.
typedef struct {
    Index owned;
    const Index *anchor; // the model's: a vertex is its own
    Vec3 *positions;     // of the owned nodes
    Mat3 *axes;          // of those that hold angles; NULL if no rank has any
    bool *is_banded;     // each owned node (solve/linear/band.h); NULL if no rank has any
} Placement;

// The positions start at rest.
Placement placement_create(Scope *scope, const Model *model);
// `u` must hold the ghosts' values.
void placement_update(const Placement *placement, const Model *model, const Vec3 *u);

// Writes one of the RIGID_MODES over this rank's rows of a matrix: three translations, and then
// three turns about the origin.
typedef void (*MotionWriter)(const void *context, int mode, Vec3 *rows);

// That of a Placement.
void write_node_motion(const void *context, int mode, Vec3 *rows);

// Collective. Gives a matrix the six as its near null space, for multigrid.
void attach_rigid_motions(Scope *scope, Mat matrix, MotionWriter write, const void *context);
