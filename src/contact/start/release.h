// Gives back their contact to the two sides of an attachment that has ended.
//
// They are parted as at the start of a run. If they cross, as a rod that was set into a solid does,
// they go on passing through each other there until they have come apart.
#pragma once

#include "contact/private.h"

// Registers what checkpoints hold for it.
void release_keep(const Contact *contact);

// Collective. For a state that has just been settled.
void release_attachments(Contact *contact);
