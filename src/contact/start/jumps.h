// A run may go on with a motion that does not pass through its checkpoint's state, or with bodies
// that a program has moved: the work behind contact_refuse_jump() and contact_follow_jump().
#pragma once

#include "contact/private.h"

// Registers what checkpoints hold for it.
void jumps_keep(Contact *contact);
// Notes where the obstacles are at the end of the step.
void jumps_mark_poses(Contact *contact);
