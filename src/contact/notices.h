// What contact tells the user of a run that goes on.
#pragma once

#include "contact/private.h"

// Says what is on, and warns of an integrator that does not suit it.
void announce_contact(const Model *model);
// Once, when the report has a vertex half a cell deep. A deep start has had its own warning.
void warn_of_sinking(Contact *contact);
