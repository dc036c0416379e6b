// How long the edges should be at each point: h(x) = scale × min over y on the surface of
// (local feature size at y + gradation × |x − y|), as in Alliez et al. 2005.
#pragma once

#include "meshing/cones.h"
#include "meshing/shape.h"

typedef struct {
    const Cones *feature_size;
    double gradation, scale;
    // NULL, or the lengths that details force on the edges, whatever the scale.
    const Cones *details;
    bool ignores_gaps; // between the skin and the shape, in finding those
    Bounds bounds;     // of the shape
} Sizing;

// About how long the edges would be with so many vertices, if they were all alike.
double uniform_size(const Shape *shape, Index vertices);

// Its scale is a first guess, for a mesh of that uniform `size`.
Sizing sizing_create(Scope *scope, const Shape *shape, double gradation, double size, int threads);

// Safe on any thread.
double size_at(const Sizing *sizing, Vec3 point);
