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

// The rates of what is prescribed, at the end of a step. They are those of the cubic through four
// times that span the step, so that a kink at either end of it does no harm: the sums over k of
// first[k] or second[k], times the change from times[0] to times[k].
enum { RATE_TIMES = 4 };

typedef struct {
    int count; // 1 in statics
    double times[RATE_TIMES], first[RATE_TIMES], second[RATE_TIMES];
} RateStencil;

static inline RateStencil rate_stencil(double time, double duration) {
    static const double first[] = {0, -3, 1.5, -1.0 / 3}, second[] = {0, -5, 4, -1};
    const double spacing = duration / 3;
    RateStencil stencil = {duration != 0 ? RATE_TIMES : 1, {time}};
    for (int k = 1; k < stencil.count; k++) {
        stencil.times[k] = fmax(time - k * spacing, 0);
        stencil.first[k] = first[k] / spacing;
        stencil.second[k] = second[k] / (spacing * spacing);
    }
    return stencil;
}
