// The first mesh: a skin, and Delaunay's tets inside it, with the number of vertices asked for.
#pragma once

#include "meshing/fill.h"
#include "meshing/sizing.h"
#include "meshing/tets.h"

typedef struct {
    Scope *scope; // NULL if no scale was found at which the vertices suffice
    Sizing sizing;
    Skin skin;
    Tets tets;        // with fewer vertices where the shape is too thin for any inside
    Index least_skin; // the fewest vertices that any skin had
    Vec3 trouble;     // a place where a skin could not be filled, or NaN
} Placing;

Placing place_vertices(Scope *scope, const Shape *shape, Sizing sizing, const FillRequest *request,
                       const FillWork *work);

static inline void report_progress(const FillWork *work, const char *stage, double share) {
    if (work->report)
        work->report(work->context, stage, share);
}
