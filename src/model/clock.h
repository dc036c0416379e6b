// When two simulated times are the same.
#pragma once

#include "scene/scene.h"

// Times closer than a thousandth of a step are one, so that times written to a few digits leave no
// sliver between them: an implicit step that short would fill the acceleration with round-off.
static inline double instant_at(const Scene *scene, double time) {
    double interval = scene->output.every > 0 ? scene->output.every : INFINITY;
    for (const SceneStage *stage = scene->stages; stage < scene->stages + scene->stage_count;
         stage++) {
        const double span = stage->end - stage->start;
        if (stage->start <= time && time <= stage->end)
            interval = fmin(interval, stage->step > 0 ? fmin(stage->step, span) : 1e-6 * span);
    }
    return fmax(1e-3 * interval, 1e-14 * time);
}

static inline bool is_later(const Scene *scene, double time, double than) {
    return time > than + instant_at(scene, than);
}

// How many still hold beyond `time`.
static inline int constraints_left(const Scene *scene, double time) {
    int count = 0;
    for (int c = 0; c < scene->constraint_count; c++)
        count += is_later(scene, scene->constraints[c].until, time);
    return count;
}
