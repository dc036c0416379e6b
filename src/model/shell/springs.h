// Where a shell has springs.
//
//              On a generator's grid             On a mesh from a file
//   stretch    the sides of each cell            every edge
//   shear      both diagonals of each cell       across each edge, from wing to wing
//   bend       over two sides in a row           over two edges that run most nearly straight on
#pragma once

#include "model/assembly/sites.h"

Sites stretch_springs(Scope *scope, const Body *body, Sites edges);
Sites shear_springs(Scope *scope, const Body *body, Sites hinges);
Sites bend_springs(Scope *scope, const Body *body, Sites threads);
