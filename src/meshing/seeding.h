// The first places of the vertices inside.
#pragma once

#include "meshing/sizing.h"
#include "meshing/tets.h"

// Adds vertices to Delaunay tets on a lattice until there are `count` in all, or no room is left.
// Gives the number that would lie inside if the edges there had the lengths asked for.
double seed_inside(Tets *tets, double step, const Sizing *sizing, Index count);
