// The stretch of a rod, as a term (physics/rod/stretch.h).
//
// An inextensible rod is made stiffer whenever it stretches by more than 1e-5, and stays so.
#pragma once

#include "model/rod/strands.h"

// After add_joints(), which keeps the references.
void add_tension(Model *model, Body *body, const Point *at_rest);

// Of a segment with an owned end, between steps. `u` must hold the ghosts' values.
double segment_tension(const Body *body, Index cell, const Vec3 *u);

// At the first state, whose `u` must hold the ghosts' values.
void tension_start(Tensions *tension, const Vec3 *u);
