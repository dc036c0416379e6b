// Keeps the solids' own Hessians from one of Newton's iterations to the next.
//
// Contact takes many iterations that move a soft solid by little. Its cells' blocks are then copied
// back instead of made anew, and only contact's are fresh. The residual is exact as ever.
#pragma once

#include "solve/newton/equations.h"

typedef struct Shelf Shelf;

Shelf *shelf_create(Scope *scope, const Equations *equations);
// Has the next Hessians made anew.
void shelf_clear(Shelf *shelf);

// Collective. Does what equations_linearize() does, in motion.
void shelf_linearize(Shelf *shelf, const Iterate *iterate, double convexity, const double *shifts,
                     BlockMatrix *matrix);
