// Which step comes next: through the stages from stop to stop, in equal steps, and in halves,
// quarters and so on where one fails. A checkpoint may fall between any two. All collective.
#pragma once

#include "run/schedule.h"
#include "solve/integrator.h"

typedef struct {
    TimeIntegrator *integrator;
    bool must_begin; // the stage again, since a resumed scene has changed it

    // From the last stop to the next.
    double origin;
    Stop stop;
    // Equal steps to there, planned for a step `size`. There is no plan while `count` is 0.
    double from, size;
    int64_t count, taken;
    // The pieces of the step under way.
    double done;
    int halvings;

    double last_step_size;
    int64_t cuts; // in this job
} Course;

// What is to be written after a step.
typedef struct {
    bool frame, row, checkpoint;
} Due;

Course *course_create(Scope *scope, TimeIntegrator *integrator);

// After a checkpoint was read. The plan holds if the scene still has the same stop and method.
void course_resume(Course *course);
// Plans anew from the state.
void course_drop_plan(Course *course);
// The same at once, and begins the stage again.
void course_restart(Course *course);

bool course_is_over(const Course *course);

// Tries one step towards `goal`, which may be infinite. It is checked if it gets there, if anything
// is due, or if it is to `settle`. When there is no shorter one left to try, the solve fails and
// the state is the last good one.
Due course_step(Course *course, double goal, bool settle);
