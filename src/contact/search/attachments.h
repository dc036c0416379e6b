// What is attached touches, or even crosses, what it is attached to. Contact must let it.
#pragma once

#include "contact/search/surface.h"

// Collective. Refuses an attachment to an obstacle that is not near.
void attachments_check(const Model *model, const Obstacle *obstacles);

// Collective. Names in each trait the colliders to which it, or a vertex near it, is attached.
void attachments_mark(const Surface *surface);

// Whether one of two simplices is marked for the other's collider, or both are for a third.
bool are_attached(const Trait *traits, const Index *one, int one_count, const Index *other,
                  int other_count);

// Whether a simplex has been let go by a collider, and must be free to come out of it.
bool is_leaving(const Trait *traits, const Index *corners, int count, int collider);
