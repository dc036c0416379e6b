// What `pliant modes` writes. Every function is collective.
//
// The folder is laid out as a run's. Frame k − 1 has mode k at the height of its swing, and the
// time k. Each mode also has a series of its own, which swings through one period.
#pragma once

#include "output/frames.h"

typedef struct {
    double frequency;  // in cycles per time
    const Vec3 *shape; // at all nodes, with φᵀ M φ = 1
} ShownMode;

// `start` is the state that the modes are about.
void mode_files_write(Scope *scope, const Model *model, const Obstacle *obstacles,
                      const State *start, const ShownMode *modes, int count, const char *folder);
