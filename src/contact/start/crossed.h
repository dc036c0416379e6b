// Finds where surfaces cross, and parts that are on the wrong side of one.
#pragma once

#include "contact/start/places.h"

// Both collective, and both add to `places`.
// A gap below this share of the slack counts as a crossing.
void find_crossings(Scope *scope, const Survey *survey, double least_gap, Faults *places);
// It leaves out the parts that reach a crossing with what encloses them.
void find_enclosed(Scope *scope, const Survey *survey, Faults *places);
