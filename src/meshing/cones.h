// The largest field that is no higher than given values at given points, and no steeper than a
// given slope: the least of one cone about each point.
#pragma once

#include "base/scope.h"
#include "base/vec3.h"

typedef struct {
    Vec3 tip;
    double height;
} Cone;

typedef struct Cones Cones;

// Each cone is level within `blunt` of its tip.
const Cones *cones_create(Scope *scope, const Cone *cones, Index count, double blunt);

// The least of height + slope × distance, and of `most`. Safe on any thread.
double cones_height(const Cones *cones, double slope, Vec3 point, double most);
