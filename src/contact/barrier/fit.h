// Things may start nearer than their thickness and the barrier's width. Each vertex then has both
// shrunk to the room that it has, so that the barrier starts at zero, and they regrow as room
// opens.
#pragma once

#include "contact/private.h"
#include "contact/start/places.h"

// Both collective, and for the points at `end`, which the candidates must cover.
void fit_shrink(Contact *contact);
void fit_regrow(Contact *contact);

// Collective, and likewise. Adds the places where something is within its thickness as it fits now.
void fit_find_cramped(Scope *scope, const Contact *contact, Faults *places);
