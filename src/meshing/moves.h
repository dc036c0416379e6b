// Better places for the vertices of the same tets.
#pragma once

#include "meshing/measures.h"
#include "meshing/shape.h"
#include "meshing/tets.h"

// Moves each vertex inside once. With a goal of shape, only those of tets less round than `enough`,
// and those of poor tets on a patch slide too. No tet turns over. Vertices with near numbers should
// be near each other.
void move_vertices(Tets *tets, const Shape *shape, Goal goal, double enough, int threads);
