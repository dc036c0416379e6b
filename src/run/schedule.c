#include "run/schedule.h"

#include "model/clock.h"

#include <float.h>

enum { AUTOMATIC_FRAMES = 100 };

double steps_to_cover(double span, double step) {
    return fmax(ceil(span / step - 1e-6), 1);
}

// 3 × 0.1 is not 0.3. If it were left so, a run that ends at 0.3 and is extended would take other
// steps, by a bit, than one that passes there. Powers of ten are exact up to 1e22.
static double as_typed(double time) {
    const double unit = pow(10, 11 - floor(log10(time))), typed = round(time * unit) / unit;
    return fabs(typed - time) <= 4 * DBL_EPSILON * time ? typed : time;
}

double end_of_step(double start, double stop, int64_t k, int64_t count) {
    if (k == 0 || k == count)
        return k == 0 ? start : stop;
    return as_typed(start + (stop - start) * (double)k / (double)count);
}

// Automatic frames fall on whole steps of the stage, so that they shorten none.
static double next_frame(const SceneOutput *output, const SceneStage *stage, double after) {
    if (output->every > 0)
        return as_typed((floor(after / output->every) + 1) * output->every);
    if (output->every == 0)
        return INFINITY;
    const double span = stage->end - stage->start;
    const double steps = stage->step > 0 ? steps_to_cover(span, stage->step) : AUTOMATIC_FRAMES;
    const double every = span / steps * ceil(steps / AUTOMATIC_FRAMES);
    return fmin(as_typed(stage->start + (floor((after - stage->start) / every) + 1) * every),
                stage->end);
}

Stop next_stop(const Scene *scene, const SceneStage *stage, double time) {
    const double frame = next_frame(&scene->output, stage, time + instant_at(scene, time));
    double release = INFINITY;
    for (int c = 0; c < scene->constraint_count; c++)
        if (is_later(scene, scene->constraints[c].until, time))
            release = fmin(release, scene->constraints[c].until);

    Stop stop = {fmin(fmin(frame, release), stage->end)};
    if (!is_later(scene, frame, stop.time))
        stop.time = fmin(frame, stage->end);
    if (!is_later(scene, stage->end, stop.time))
        stop.time = stage->end;
    stop.frame = !is_later(scene, frame, stop.time);
    return stop;
}

const SceneStage *stage_after(const Scene *scene, double time) {
    for (int s = 0; s < scene->stage_count; s++)
        if (is_later(scene, scene->stages[s].end, time))
            return &scene->stages[s];
    return NULL;
}

bool passes_checkpoint(const Scene *scene, double start, double end) {
    const double every = scene->checkpoint.every;
    return every > 0 && floor((end + instant_at(scene, end)) / every) >
                            floor((start + instant_at(scene, start)) / every);
}
