// The Delaunay tets inside a skin, which have its triangles as faces.
#pragma once

#include "meshing/spread.h"
#include "meshing/tets.h"

typedef struct {
    bool is_done;
    Vec3 trouble; // if not, a place where the skin could not be matched
    Tets tets;    // their vertices are the skin's, moved to the lattice
    double step;
} Conforming;

// Flips and splits the skin where it must, up to `most` vertices.
Conforming conform(Scope *scope, Skin *skin, const Shape *shape, const Spread *spread, Index most);
