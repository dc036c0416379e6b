// The bases and polynomials of the reduced bodies: from the cache, or made and put there.
//
// A file of the cache is named by a hash of all that its content depends on, so one whose inputs
// have changed is never found. Both functions are collective.
#pragma once

#include "model/model.h"

void provide_bases(const Model *model);

// After a checkpoint was read, which has the bases that its state is in.
void follow_stored_bases(const Model *model);
