// Boxes along the axes.
#pragma once

#include "base/vec3.h"

typedef struct {
    Vec3 min, max;
} Bounds;

static inline Bounds empty_bounds(void) {
    return (Bounds){vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY)};
}

static inline void bounds_include(Bounds *bounds, Vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->min.at[axis] = fmin(bounds->min.at[axis], point.at[axis]);
        bounds->max.at[axis] = fmax(bounds->max.at[axis], point.at[axis]);
    }
}

static inline Bounds bounds_with_margin(Bounds bounds, double margin) {
    const Vec3 corner = vec3(margin, margin, margin);
    return (Bounds){sub(bounds.min, corner), add(bounds.max, corner)};
}

static inline double bounds_diagonal(Bounds bounds) {
    return norm(sub(bounds.max, bounds.min));
}

static inline bool bounds_meet(Bounds a, Bounds b) {
    for (int axis = 0; axis < 3; axis++)
        if (a.min.at[axis] > b.max.at[axis] || b.min.at[axis] > a.max.at[axis])
            return false;
    return true;
}

// Without touching.
static inline bool bounds_enclose(Bounds outer, Bounds inner) {
    for (int axis = 0; axis < 3; axis++)
        if (inner.min.at[axis] <= outer.min.at[axis] || inner.max.at[axis] >= outer.max.at[axis])
            return false;
    return true;
}
