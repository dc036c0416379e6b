// The mass matrix M. It is the nodes' lumped masses, but for quadratic tets in a run with no
// explicit stage, whose consistent mass adds an *excess* to those. A run keeps one mass, since a
// change would make its momentum jump and upset an equilibrium under gravity.
#pragma once

#include "model/model.h"

static inline bool has_consistent_mass(const Body *body) {
    return piece_is_quadratic(&body->piece) && !is_reduced(body);
}

// NULL without quadratic tets. The nodes must have their lumped masses.
Inertia *inertia_create(Scope *scope, const Model *model);

// For modes, whatever the stages are.
void inertia_make_consistent(const Model *model);
// The same on all ranks.
bool inertia_has_excess(const Model *model);

// Adds the excess times x to y, from x at all nodes.
void inertia_add_excess(const Model *model, const Vec3 *x, Vec3 *y);
// Adds it to the blocks of an owned node's row, times a factor.
void inertia_add_to_row(const Model *model, Index row, double factor, BlockMatrix *matrix);

// Both collective. M x at the owned nodes, from x at those; and the row sums of M.
Vec3 *inertia_times(Scope *scope, const Model *model, const Vec3 *x);
double *inertia_weights(Scope *scope, const Model *model);
