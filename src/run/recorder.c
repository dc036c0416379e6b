#include "run/recorder.h"

#include "contact/obstacles/files.h"
#include "output/folder.h"
#include "output/summary.h"

Recorder *recorder_create(Simulation *simulation, const char *folder) {
    Recorder *recorder = NEW(simulation->scope, Recorder, 1);
    Fingerprints prints = take_fingerprints(simulation->scope, simulation->model);
    obstacles_add_fingerprints(simulation->scope, simulation->model, simulation->obstacles,
                               &prints);
    const Subject subject = {simulation->model, simulation->state, prints, ""};
    *recorder = (Recorder){simulation, folder, subject, .checkpoint_step = -1};
    recorder_forget_results(recorder);
    Registry *registry = simulation->model->registry;
    KEEP(registry, "results/frame_count", recorder->frame_count);
    KEEP(registry, "results/frame_step", recorder->frame_step);
    KEEP(registry, "results/row_step", recorder->row_step);
    KEEP(registry, "results/row_newton", recorder->at_last_row.newton);
    KEEP(registry, "results/row_krylov", recorder->at_last_row.krylov);
    return recorder;
}

void recorder_forget_results(Recorder *recorder) {
    recorder->frame_count = 0;
    recorder->frame_step = recorder->row_step = -1;
}

static void confirm_lock(const Recorder *recorder) {
    if (recorder->lock)
        lock_confirm(recorder->lock);
}

static void write_row(Recorder *recorder, const Snapshot *snapshot) {
    const TimeIntegrator *integrator = recorder->simulation->integrator;
    const Effort total = {0, integrator->newton_iterations, integrator->krylov_iterations};
    history_write(recorder->history, snapshot,
                  (Effort){recorder->simulation->course->last_step_size,
                           total.newton - recorder->at_last_row.newton,
                           total.krylov - recorder->at_last_row.krylov});
    recorder->at_last_row = total;
    recorder->row_step = snapshot->state->step;
}

static void write_results(Recorder *recorder, const Snapshot *snapshot, bool frame, bool row) {
    const State *state = snapshot->state;
    if (frame) {
        confirm_lock(recorder);
        frames_write(recorder->frames, recorder->frame_count++, snapshot);
        recorder->frame_step = state->step;
    }
    if (row)
        write_row(recorder, snapshot);
    if (!recorder->warned_of_inversion)
        recorder->warned_of_inversion = warn_of_inversion(snapshot->model, state->u, state->time);
}

void recorder_open(Recorder *recorder) {
    Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope, *scratch = scope_open(scope);
    if (simulation->team.rank == 0) {
        folder_write_scene(scratch, recorder->folder, simulation->scene, recorder->subject.past);
        folder_write_source(scratch, recorder->folder, simulation->source);
    }
    const Snapshot snapshot = simulation_snapshot(scratch, simulation);
    recorder->history =
        history_open(scope, &snapshot, simulation->probes, recorder->folder, recorder->row_step);
    recorder->frames =
        frames_open(scope, simulation->model, simulation_rows(simulation), recorder->subject.prints,
                    recorder->folder, recorder->frame_count);
    if (recorder->frame_count == 0)
        write_results(recorder, &snapshot, true, true);
    scope_close(scratch);
}

void record_results(Recorder *recorder, bool frame, bool row) {
    Simulation *simulation = recorder->simulation;
    frame &= recorder->frame_step < simulation->integrator->state->step;
    row &= recorder->row_step < simulation->integrator->state->step;
    if (frame || row) {
        Scope *scratch = scope_open(simulation->scope);
        const Snapshot snapshot = simulation_snapshot(scratch, simulation);
        write_results(recorder, &snapshot, frame, row);
        scope_close(scratch);
    }
    frames_publish(recorder->frames, false);
}

// The results that a checkpoint counts on reach the disk before it does.
void record_checkpoint(Recorder *recorder) {
    Simulation *simulation = recorder->simulation;
    if (recorder->checkpoint_step == simulation->integrator->state->step)
        return;
    phase_begin(simulation->phases, PHASE_CHECKPOINT);
    confirm_lock(recorder);
    if (recorder->history)
        history_sync(recorder->history);
    simulation_show(simulation);
    checkpoint_write(&recorder->subject, recorder->folder);
    integrator_forget(simulation->integrator);
    recorder->checkpoint_step = simulation->state->step;
    phase_end(simulation->phases, PHASE_CHECKPOINT);
}

void record_status(const Recorder *recorder, const char *status) {
    confirm_lock(recorder);
    if (recorder->frames)
        frames_publish(recorder->frames, true);
    summary_write(recorder->simulation->scope, recorder->folder, status,
                  recorder->simulation->integrator, recorder->first_step);
}
