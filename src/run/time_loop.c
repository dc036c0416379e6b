#include "run/time_loop.h"

#include "base/timer.h"
#include "output/folder.h"
#include "output/frames.h"
#include "output/history.h"
#include "output/summary.h"
#include "run/schedule.h"

typedef struct {
    Simulation *simulation;
    TimeIntegrator *integrator;
    const State *state;
    const char *folder;
    PliantObserver observer;
    Frames *frames;
    History *history;
    double start; // of stepping, on the wall clock

    double last_step_size;
    int halvings; // of the steps being tried
    int64_t cuts;
    int64_t frame_step, row_step; // of the last ones written
    Effort at_last_row;
    bool warned_of_inversion;
} Run;

static void write_results(Run *run, bool frame, bool row) {
    Simulation *simulation = run->simulation;
    const TimeIntegrator *integrator = run->integrator;
    phase_begin(simulation->phases, PHASE_OUTPUT);
    Scope *scratch = scope_open(simulation->scope);
    const Snapshot snapshot = take_snapshot(scratch, simulation->contact, run->state,
                                            integrator->stage->integrator != STATIC);
    if (frame && run->frame_step < run->state->step) {
        frames_write(run->frames, &snapshot);
        run->frame_step = run->state->step;
    }
    if (row && run->row_step < run->state->step) {
        const Effort total = {0, integrator->newton_iterations, integrator->krylov_iterations};
        history_write(run->history, &snapshot,
                      (Effort){run->last_step_size, total.newton - run->at_last_row.newton,
                               total.krylov - run->at_last_row.krylov});
        run->at_last_row = total;
        run->row_step = run->state->step;
    }
    if (!run->warned_of_inversion)
        run->warned_of_inversion =
            warn_of_inversion(simulation->model, run->state->u, run->state->time);
    scope_close(scratch);
    phase_end(simulation->phases, PHASE_OUTPUT);
}

static void write_summary(const Run *run, const char *status) {
    Simulation *simulation = run->simulation;
    summary_write(simulation->scope, run->folder, status, run->integrator, 0);
}

static const char *cure_for(const Scene *scene, const SceneStage *stage) {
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

// The integrator has left the last good state, which becomes the last frame and row.
static _Noreturn void give_up(Run *run) {
    Simulation *simulation = run->simulation;
    const TimeIntegrator *integrator = run->integrator;
    const bool moving = integrator->stage->integrator != STATIC;
    model_set_time(simulation->model, run->state->time, moving ? run->last_step_size : 0);
    write_results(run, true, true);
    const char *cut = run->halvings == 0
                          ? ""
                          : scope_format(simulation->scope, ", even with the step halved %d times",
                                         run->halvings);
    fail_solve(simulation->scope,
               "%s at t = %g in %s%s; %s. The last good state, at t = %g, is the last frame",
               integrator->trouble.cause, integrator->trouble.time, integrator->trouble.spot.text,
               cut, cure_for(simulation->scene, integrator->stage), run->state->time);
}

static void report_progress(Run *run) {
    const TimeIntegrator *integrator = run->integrator;
    const Scene *scene = run->simulation->scene;
    if (run->observer.progress)
        run->observer.progress(
            run->observer.user,
            &(PliantProgress){run->state->time, scene->stages[scene->stage_count - 1].end,
                              run->state->step, integrator->newton_iterations,
                              integrator->krylov_iterations, wall_time() - run->start});
}

static bool row_is_due(const Run *run, int64_t step) {
    const int every = run->simulation->scene->output.history_every;
    return every > 0 ? step % every == 0 : !stage_is_explicit(run->integrator->stage);
}

static void cut_step(Run *run, double size) {
    const TimeIntegrator *integrator = run->integrator;
    if (stage_is_explicit(integrator->stage) || run->halvings >= integrator->stage->retries ||
        size < 1e-12 * integrator->trouble.time)
        give_up(run);
    if (run->cuts++ == 0)
        note(run->simulation->scope, "%s at t = %g, so the step is cut", integrator->trouble.cause,
             integrator->trouble.time);
    run->halvings++;
}

// One planned step. If it fails it is taken in halves, quarters and so on, and the pieces grow
// again as they succeed. The results at a stop are left to the caller.
static void step_to(Run *run, double time, bool is_stop) {
    const double start = run->state->time;
    for (double done = 0; done < 1;) {
        const double piece = ldexp(1, -run->halvings), before = run->state->time;
        const bool last = done + piece == 1, row = row_is_due(run, run->state->step + 1);
        const double end = last ? time : start + (done + piece) * (time - start);
        const StepResult result = integrator_step(run->integrator, end, row || (last && is_stop));
        if (result == STEP_REWOUND)
            return;
        if (result == STEP_FAILED) {
            cut_step(run, end - before);
            continue;
        }
        done += piece;
        run->halvings -= run->halvings > 0 && fmod(done, 2 * piece) == 0;
        run->last_step_size = end - before;
        if (row && !(last && is_stop))
            write_results(run, false, true);
        report_progress(run);
    }
}

// In equal steps, planned anew whenever the integrator changes its mind about their size.
static void step_to_stop(Run *run, double stop) {
    while (run->state->time < stop) {
        const double start = run->state->time, size = run->integrator->step_size;
        const int64_t count = (int64_t)steps_to_cover(stop - start, size);
        for (int64_t k = 1; k <= count && run->integrator->step_size == size; k++)
            step_to(run, end_of_step(start, stop, k, count), k == count);
    }
}

static void run_stage(Run *run, const SceneStage *stage) {
    const Scene *scene = run->simulation->scene;
    for (Stop stop = {0}; !stop.ends_stage;) {
        const bool restart = stop.release || run->integrator->stage != stage;
        stop = next_stop(scene, stage, run->state->time);
        if (restart) {
            integrator_begin(run->integrator, stage, stop.time);
            run->halvings = 0;
        }
        step_to_stop(run, stop.time);
        const bool last = stop.ends_stage && stage == &scene->stages[scene->stage_count - 1];
        const bool frame = stop.frame || last;
        const bool row = last || row_is_due(run, run->state->step) ||
                         (frame && scene->output.history_every == 0);
        if (frame || row)
            write_results(run, frame, row);
    }
}

static void run_stages(void *argument) {
    Run *run = argument;
    const Scene *scene = run->simulation->scene;
    for (int s = 0; s < scene->stage_count; s++)
        run_stage(run, &scene->stages[s]);
}

void run_simulation(Simulation *simulation, const char *folder, bool overwrite,
                    PliantObserver observer) {
    Scope *scope = simulation->scope;
    const Scene *scene = simulation->scene;
    phase_begin(simulation->phases, PHASE_OUTPUT);
    folder_prepare(scope, &simulation->team, folder, overwrite, scene);
    Run run = {simulation, simulation->integrator, simulation->state, folder,
               observer,   .frame_step = -1,       .row_step = -1};
    run.frames = frames_create(scope, simulation->model, folder);
    run.history = history_create(scope, simulation->model, simulation->probes, folder);
    phase_end(simulation->phases, PHASE_OUTPUT);
    write_results(&run, true, true);
    write_summary(&run, "running");

    run.start = wall_time();
    const Outcome outcome = attempt(scope, run_stages, &run);
    if (outcome != SYSTEM_FAULT)
        write_summary(&run, outcome == SUCCESS ? "finished" : "failed");
    if (outcome != SUCCESS)
        fail_again(scope);
    if (run.cuts > 0)
        note(scope, "steps that failed and were cut: %lld", (long long)run.cuts);
}
