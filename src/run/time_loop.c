#include "run/time_loop.h"

#include "base/timer.h"
#include "parallel/binding.h"
#include "run/start.h"

typedef struct {
    Scope *scope;
    Simulation *simulation;
    const PliantRunOptions *options;
    PliantObserver observer;
    Recorder *recorder;
    Alarm alarm;
    double first_time, first_wall_time; // of stepping
    bool stopped;
} Job;

static void report_progress(const Job *job) {
    const TimeIntegrator *integrator = job->simulation->integrator;
    if (job->observer.progress)
        job->observer.progress(
            job->observer.user,
            &(PliantProgress){integrator->state->time, job->first_time,
                              last_stage(job->simulation->scene)->end, integrator->state->step,
                              integrator->newton_iterations, integrator->krylov_iterations,
                              wall_time() - job->first_wall_time});
}

static void write_due(Job *job, Due due) {
    phase_begin(job->simulation->phases, PHASE_OUTPUT);
    record_results(job->recorder, due.frame, due.row);
    if (due.frame)
        alarm_poll_soon(&job->alarm);
    if (due.checkpoint) {
        const double start = wall_time();
        record_checkpoint(job->recorder);
        record_status(job->recorder, "running");
        alarm_saved(&job->alarm, start);
    }
    phase_end(job->simulation->phases, PHASE_OUTPUT);
}

static bool must_stop(void *alarm) {
    return alarm_poll(alarm) > URGE_CHECKPOINT;
}

static void take_steps(void *argument) {
    Job *job = argument;
    const TimeIntegrator *integrator = job->simulation->integrator;
    Course *course = job->simulation->course;
    while (!course_is_over(course)) {
        const Urge urge = alarm_before_step(&job->alarm, stage_is_explicit(integrator->stage));
        if (urge > URGE_CHECKPOINT && integrator_is_settled(integrator))
            return;
        Due due = course_step(course, urge != URGE_NONE);
        due.checkpoint |= urge == URGE_CHECKPOINT && integrator_is_settled(integrator);
        write_due(job, due);
        report_progress(job);
    }
}

// A last frame and row that the schedule does not ask for come after the checkpoint, so that a run
// which goes on from it has the results of one that never ended.
static void close_job(Job *job, const char *status, bool last_results) {
    Simulation *simulation = job->simulation;
    phase_begin(simulation->phases, PHASE_OUTPUT);
    record_checkpoint(job->recorder);
    record_results(job->recorder, last_results, last_results);
    phase_end(simulation->phases, PHASE_OUTPUT);
    record_status(job->recorder, status);
}

// Bad input in mid-run, such as an expression that is not finite, may have spoilt the state.
static _Noreturn void close_failed_job(Job *job, Outcome outcome) {
    Simulation *simulation = job->simulation;
    if (outcome == SYSTEM_FAULT)
        fail_again(job->scope);
    const char *message = recover(job->scope);
    phase_end(simulation->phases, PHASE_STEPPING);
    if (outcome == BAD_INPUT) {
        record_status(job->recorder, "failed");
        fail_input(job->scope, (Place){0}, "%s", message);
    }
    course_drop_plan(simulation->course);
    simulation_show(simulation);
    model_set_time(simulation->model, simulation->state->time, 0);
    const bool is_suspect = simulation->integrator->trouble.is_instability;
    if (is_suspect)
        checkpoint_write_failed(&job->recorder->subject, job->recorder->folder);
    job->recorder->checkpoint_step = is_suspect ? simulation->state->step : -1;
    close_job(job, "failed", true);
    fail_solve(job->scope, "%s. The last good state, at t = %g, is the last frame%s", message,
               simulation->state->time,
               is_suspect ? ". The instability may have grown for long before that, so --resume "
                            "goes back to an earlier checkpoint, if any: see that the energies "
                            "were still sound there"
                          : " and checkpoint");
}

static void run_job(void *argument) {
    Job *job = argument;
    Simulation *simulation = job->simulation;
    phase_begin(simulation->phases, PHASE_OUTPUT);
    const bool has_work = start_job(job->scope, job->recorder, job->options, &job->alarm);
    phase_end(simulation->phases, PHASE_OUTPUT);
    job->first_time = simulation->state->time;
    job->first_wall_time = wall_time();
    report_progress(job);
    if (!has_work)
        return;
    warn_of_crowding(job->scope, &simulation->team);

    simulation->integrator->interruption = (Interruption){must_stop, &job->alarm};
    const Outcome outcome = attempt(job->scope, take_steps, job);
    if (outcome != SUCCESS)
        close_failed_job(job, outcome);
    job->stopped = !course_is_over(simulation->course);
    close_job(job, job->stopped ? "stopped" : "finished", !job->stopped);
    if (simulation->course->cuts > 0)
        note(job->scope, "steps that failed and were cut: %lld",
             (long long)simulation->course->cuts);
    if (job->stopped)
        note(job->scope, "%s, so the run stops with a checkpoint at step %lld%s",
             job->alarm.urge == URGE_SIGNAL ? "a signal came" : "the wall time is nearly over",
             (long long)simulation->state->step,
             simulation->state->step > job->recorder->first_step ? "" : ", having gained none");
}

// The job's scope holds the folder's lock, which even a failure must not keep.
bool run_simulation(Simulation *simulation, const PliantRunOptions *options,
                    PliantObserver observer) {
    Scope *scope = simulation->scope;
    Job job = {scope_open(scope),
               simulation,
               options,
               observer,
               recorder_create(simulation, options->folder),
               alarm_create(simulation->model, options)};
    const Outcome outcome = attempt(scope, run_job, &job);
    if (outcome != SYSTEM_FAULT)
        scope_close(job.scope);
    if (outcome != SUCCESS)
        fail_again(scope);
    return !job.stopped;
}
