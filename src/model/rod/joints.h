// The bending and twist of a rod, as a term. It keeps the segments' reference frames.
#pragma once

#include "model/rod/strands.h"

void add_joints(Model *model, Body *body, const Point *at_rest);

// Both collective. The first takes over the references that strands_start() has laid. The second
// brings them to the first state, whose `u` has the ghosts' values.
void joints_start(Joints *joints);
void joints_follow(Joints *joints, const Vec3 *u);

// A clamp holds the two sides of a vertex, and takes the place of the joint there. `is_clamped` is
// for each node, ghosts included.
void joints_yield_to_clamps(const Joints *joints, const int *is_clamped);
