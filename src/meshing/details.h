// Where a skin of the sizes asked for turns out too coarse for the shape.
#pragma once

#include "meshing/cones.h"
#include "meshing/shape.h"

typedef struct {
    LIST(Cone) cones; // the sizes wanted there
    bool ignores_gaps;
    int searches;
} Details;

// Gives whether it added any. Later searches are for grosser faults only, and the fourth finds
// none.
bool find_details(Scope *scope, const Skin *skin, const Shape *shape, Details *details);
