// How a run under the barrier starts, and goes on from a checkpoint: the work behind
// contact_start() and contact_resume(). docs/contact-start.md explains it.
#pragma once

#include "contact/private.h"
#include "contact/start/places.h"

// Registers what checkpoints hold for it.
void start_keep(Contact *contact);
// Collective. Gives where things cross. If that is nowhere, it has parted what touches.
Faults start_nudge(Scope *scope, const Contact *contact, double time);
// Collective. Has the search take up changed traits, and the rest positions as nudged.
void start_place_surface(Contact *contact);
// Collective. As contact_stand(), but too many pairs are bad input.
void start_stand(Contact *contact, const Point *point, double time);
