#include "run/course.h"

#include "model/clock.h"

Course *course_create(Scope *scope, TimeIntegrator *integrator) {
    Course *course = NEW(scope, Course, 1);
    course->integrator = integrator;
    Registry *registry = integrator->model->registry;
    KEEP(registry, "course/origin", course->origin);
    KEEP(registry, "course/stop", course->stop.time);
    KEEP(registry, "course/from", course->from);
    KEEP(registry, "course/size", course->size);
    KEEP(registry, "course/count", course->count);
    KEEP(registry, "course/taken", course->taken);
    KEEP(registry, "course/done", course->done);
    KEEP(registry, "course/halvings", course->halvings);
    KEEP(registry, "course/last_step_size", course->last_step_size);
    return course;
}

static const Scene *scene_of(const Course *course) {
    return course->integrator->model->scene;
}

void course_drop_plan(Course *course) {
    course->origin = course->integrator->state->time;
    course->count = 0;
    course->done = course->halvings = 0;
}

void course_resume(Course *course) {
    const Scene *scene = scene_of(course);
    const SceneStage *stage = stage_after(scene, course->origin);
    const Stop stop = stage ? next_stop(scene, stage, course->origin) : (Stop){0};
    if (course->count > 0 && stop.time != course->stop.time)
        course_drop_plan(course);
    course->stop = stop;

    stage = stage_after(scene, course->origin);
    course->must_begin = !integrator_resume(course->integrator, stage ? stage : last_stage(scene));
    if (course->must_begin)
        course_drop_plan(course);
}

bool course_is_over(const Course *course) {
    return course->count == 0 && !stage_after(scene_of(course), course->origin);
}

static void plan_steps(Course *course) {
    course->from = course->integrator->state->time;
    course->size = course->integrator->step_size;
    course->count = (int64_t)steps_to_cover(course->stop.time - course->from, course->size);
    course->taken = 0;
}

static void leave_stop(Course *course) {
    TimeIntegrator *integrator = course->integrator;
    const Scene *scene = scene_of(course);
    const SceneStage *stage = stage_after(scene, course->origin);
    course->stop = next_stop(scene, stage, course->origin);
    if (course->must_begin || stage != integrator->stage ||
        constraints_left(scene, course->origin) != constraints_left(scene, integrator->begun_at)) {
        integrator_begin(integrator, stage, course->stop.time);
        course->must_begin = false;
        course->halvings = 0;
    }
    plan_steps(course);
}

void course_restart(Course *course) {
    course_drop_plan(course);
    course->must_begin = true;
    leave_stop(course);
}

// The plan stays if one of its steps ends there, so that a caller who only looks changes nothing.
static void aim_at(Course *course, double goal) {
    const double from = course->from, stop = course->stop.time;
    if (!is_later(scene_of(course), stop, goal))
        return;
    const int64_t nearest = llround((goal - from) / (stop - from) * (double)course->count);
    if (fabs(end_of_step(from, stop, nearest, course->count) - goal) <=
        instant_at(scene_of(course), goal))
        return;
    course_drop_plan(course);
    course->stop = (Stop){goal};
    plan_steps(course);
}

static const char *cure_for(const Scene *scene, const SceneStage *stage, const Trouble *trouble) {
    if (trouble->cure)
        return trouble->cure;
    if (stage->integrator == RUNGE_KUTTA)
        return "see that the loads crush no cell and the tolerance is within reach, or use an "
               "implicit integrator";
    if (stage_is_explicit(stage))
        return stage->step > 0
                   ? "lower time.step or use `step: auto`, and see that the loads crush no cell"
                   : "see that the loads crush no cell, or use an implicit integrator";
    if (stage->integrator == STATIC)
        return "let the loads grow with t over more steps, or use a dynamic integrator if the body "
               "buckles or has no position of rest";
    return scene->solver.newton_steps > 0
               ? "lower time.step, or leave out solver.newton_steps"
               : "lower time.step, and check the units with `pliant check`";
}

static _Noreturn void give_up(const Course *course) {
    const TimeIntegrator *integrator = course->integrator;
    Scope *scope = integrator->model->scope;
    const char *cut =
        course->halvings == 0
            ? ""
            : scope_format(scope, ", even with the step halved %d times", course->halvings);
    fail_solve(scope, "%s at t = %g in %s%s; %s", integrator->trouble.cause,
               integrator->trouble.time, integrator->trouble.spot.text, cut,
               cure_for(scene_of(course), integrator->stage, &integrator->trouble));
}

static void cut_step(Course *course, double size) {
    const TimeIntegrator *integrator = course->integrator;
    if (stage_is_explicit(integrator->stage) || course->halvings >= integrator->stage->retries ||
        size < 1e-12 * integrator->trouble.time)
        give_up(course);
    if (course->cuts++ == 0)
        note(integrator->model->scope, "%s at t = %g, so the step is cut",
             integrator->trouble.cause, integrator->trouble.time);
    course->halvings++;
}

static double piece_of_step(const Course *course) {
    return ldexp(1, -course->halvings);
}

static double end_of_piece(const Course *course) {
    const double share = course->done + piece_of_step(course), stop = course->stop.time;
    const double start = end_of_step(course->from, stop, course->taken, course->count);
    const double end = end_of_step(course->from, stop, course->taken + 1, course->count);
    return share == 1 ? end : start + share * (end - start);
}

// The pieces grow again as they succeed.
static void count_piece(Course *course) {
    const double piece = piece_of_step(course);
    course->done += piece;
    course->halvings -= course->halvings > 0 && fmod(course->done, 2 * piece) == 0;
    if (course->done < 1)
        return;
    course->done = 0;
    if (++course->taken == course->count) {
        course->origin = course->stop.time;
        course->count = 0;
    }
}

static Due due_at(const Course *course, double end) {
    const Scene *scene = scene_of(course);
    const State *state = course->integrator->state;
    const int every = scene->output.history_every;
    const bool frame = end == course->stop.time && course->stop.frame;
    const bool row = every > 0 ? (state->step + 1) % every == 0
                               : frame || !stage_is_explicit(course->integrator->stage);
    return (Due){frame, row, passes_checkpoint(scene, state->time, end)};
}

Due course_step(Course *course, double goal, bool settle) {
    TimeIntegrator *integrator = course->integrator;
    if (course->count == 0)
        leave_stop(course);
    else if (integrator->step_size != course->size)
        plan_steps(course);
    if (isfinite(goal))
        aim_at(course, goal);

    const double start = integrator->state->time, end = end_of_piece(course);
    settle |= isfinite(goal) && !is_later(scene_of(course), goal, end);
    const Due due = due_at(course, end);
    switch (integrator_step(integrator, end,
                            settle || due.row || due.checkpoint || end == course->stop.time)) {
    case STEP_TAKEN:
        course->last_step_size = end - start;
        count_piece(course);
        return due;
    case STEP_FAILED:
        cut_step(course, end - start);
        break;
    case STEP_REWOUND:
        plan_steps(course);
        break;
    case STEP_DROPPED:
        break;
    }
    return (Due){0};
}
