// Whether a filling may be handed out, and what its user should know.
#pragma once

#include "meshing/result.h"
#include "meshing/shape.h"

// NULL, or where a tet is flat.
const char *describe_flat_tet(Scope *scope, const Mesh *mesh);

// NULL, or where two parts of the skin cross, or one lies in the matter of another.
const char *describe_overlap(Scope *scope, const Mesh *mesh);

typedef struct {
    double distance;
    Vec3 at;
} Deviation;

// The furthest that a vertex of the shape is from the skin, or the middle of a triangle of the skin
// from the shape.
Deviation find_deviation(Scope *scope, const Mesh *mesh, const Shape *shape);

void warn_of_flaws(Scope *scope, const Result *result, const Shape *shape, Deviation deviation,
                   Place place);
