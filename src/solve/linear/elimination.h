// An order in which to eliminate the rows of a small symmetric matrix, by minimum degree, and the
// pattern of the factor that it gives.
#pragma once

#include "base/buckets.h"

typedef struct {
    Index *order, *turn_of; // the row of each turn, and the turn of each row
    Buckets filled;         // for each turn: itself and the later ones that it is joined to, rising
} Elimination;

// `pattern` has the columns of each row. The graph is kept as `rows` × `rows` bits.
Elimination plan_elimination(Scope *scope, Index rows, Buckets pattern);
