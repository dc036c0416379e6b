// One level of Loop's subdivision of triangles (Loop 1987). An edge that has one triangle, or more
// than two, is a crease, and lines of those become cubic B-splines (Hoppe and others 1994).
#pragma once

#include "base/buckets.h"
#include "mesh/mesh.h"

typedef struct {
    // Numbered as by mesh_refine(). Its points are subdivided, and so is its uv, with the seams
    // for creases.
    Mesh fine;
    // Each fine vertex is a weighted sum of coarse ones. The first of them is that vertex itself,
    // or else the first two are the ends of its edge.
    Buckets sources;
    double *weights;
    Index coarse_count;
} Subdivision;

// The mesh needs no ids.
Subdivision subdivide(Scope *scope, const Mesh *coarse, bool keeps_corners);

// From `width` numbers at each coarse vertex to as many at each fine one.
void subdivide_values(const Subdivision *level, int threads, int width, const double *coarse,
                      double *fine);

// The fine vertices of the same surface as the coarse one.
void split_flat(const Subdivision *level, const Vec3 *coarse, Vec3 *fine);
