// A rigid motion, or the force and the moment that work on it, as six numbers of one unit.
#pragma once

#include "physics/rigid/quartet.h"

typedef struct {
    double at[RIGID_MODES];
} Screw;

static inline Screw screw_from(Vec3 force, Vec3 moment) {
    return (Screw){{force.x, force.y, force.z, moment.x, moment.y, moment.z}};
}

static inline Vec3 screw_force(Screw screw) {
    return vec3(screw.at[0], screw.at[1], screw.at[2]);
}

static inline void screw_add(Screw *sum, double factor, Screw screw) {
    for (int i = 0; i < RIGID_MODES; i++)
        sum->at[i] += factor * screw.at[i];
}

// Adds s sᵀ to a matrix. Over the unit forces of holds, the sum's range is the motions they resist.
static inline void screw_add_square(Screw rows[RIGID_MODES], Screw s) {
    for (int i = 0; i < RIGID_MODES; i++)
        screw_add(&rows[i], s.at[i], s);
}
