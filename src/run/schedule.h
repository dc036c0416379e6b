// When steps end, and frames and checkpoints fall.
#pragma once

#include "scene/scene.h"

// A time that a step must land on: a frame, the release of a constraint, or the end of a stage.
typedef struct {
    double time;
    bool frame;
} Stop;

// The first stop of a stage after `time`.
Stop next_stop(const Scene *scene, const SceneStage *stage, double time);

// The fewest equal steps, none longer than `step` but for a millionth, that cover `span`.
double steps_to_cover(double span, double step);

// Of the k-th of `count` equal steps.
double end_of_step(double start, double stop, int64_t k, int64_t count);

// The stage that goes on from `time`, or NULL at the end.
const SceneStage *stage_after(const Scene *scene, double time);

// Whether a step reaches a multiple of `checkpoint.every`. Steps do not shorten to land on one.
bool passes_checkpoint(const Scene *scene, double start, double end);
