// Parts what touches at the start of a run, by moving it about as far as its slack.
#pragma once

#include "contact/start/survey.h"

// Collective. Moves the survey's points, and adds as much to `nudges` at the owned nodes. Gives
// whether nothing touches or crosses any more.
bool nudge_apart(const Survey *survey, Vec3 *nudges);
