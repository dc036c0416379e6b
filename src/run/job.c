#include "run/job.h"

#include "base/timer.h"
#include "model/clock.h"
#include "parallel/binding.h"
#include "run/interventions.h"
#include "run/resume.h"
#include "run/start.h"

struct Job {
    Simulation *simulation;
    PliantObserver observer;
    PliantRunOptions options;
    Recorder *recorder; // once it was opened with a folder or a checkpoint
    Scope *claim;       // holds the folder's lock, and is NULL unless the job writes there
    Alarm alarm;
    double first_time, first_wall_time;
    const char *ending; // NULL, or why no step can follow
    double goal_time;   // of the call under way
    int64_t goal_step;
    bool has_stepped;
};

static const char FINISHED[] = "has reached its end";

static const State *state_of(const Job *job) {
    return job->simulation->integrator->state;
}

PliantProgress job_progress(const Job *job) {
    const TimeIntegrator *integrator = job->simulation->integrator;
    return (PliantProgress){integrator->state->time,
                            job->first_time,
                            last_stage(job->simulation->scene)->end,
                            integrator->state->step,
                            integrator->newton_iterations,
                            integrator->krylov_iterations,
                            wall_time() - job->first_wall_time};
}

static void report_progress(const Job *job) {
    if (!job->observer.progress)
        return;
    const PliantProgress progress = job_progress(job);
    job->observer.progress(job->observer.user, &progress);
}

static bool must_stop(void *alarm) {
    return alarm_poll(alarm) > URGE_CHECKPOINT;
}

Job *job_create(Simulation *simulation, PliantObserver observer) {
    Job *job = NEW(simulation->scope, Job, 1);
    *job = (Job){simulation, observer, .first_wall_time = wall_time()};
    job->alarm = alarm_create(simulation->model, &job->options);
    alarm_saved(&job->alarm, wall_time());
    simulation->integrator->interruption = (Interruption){must_stop, &job->alarm};
    return job;
}

bool job_is_closed(const Job *job) {
    return job->ending;
}

static void require_going(const Job *job) {
    if (job->ending)
        fail_input(job->simulation->scope, (Place){0}, "the run %s, at t = %g; %s", job->ending,
                   state_of(job)->time,
                   job->ending == FINISHED ? "load the scene with a later end"
                                           : "load the scene again to go on from a checkpoint");
}

static void end_job(Job *job, const char *ending) {
    if (job->claim)
        scope_close(job->claim);
    job->claim = NULL;
    job->ending = ending;
}

// Even a failure must not keep the folder's lock.
static void attempt_or_end(Job *job, void (*work)(void *)) {
    const Outcome outcome = attempt(job->simulation->scope, work, job);
    if (outcome != SUCCESS && outcome != SYSTEM_FAULT && (job->claim || outcome == BAD_INPUT))
        end_job(job, "has failed");
    if (outcome != SUCCESS)
        fail_again(job->simulation->scope);
}

// A last frame and row that the schedule does not ask for come after the checkpoint, so that a run
// which goes on from it has the results of one that never ended.
static void close_folder(Job *job, const char *status, bool last_results) {
    Simulation *simulation = job->simulation;
    phase_begin(simulation->phases, PHASE_OUTPUT);
    record_checkpoint(job->recorder);
    record_results(job->recorder, last_results, last_results);
    phase_end(simulation->phases, PHASE_OUTPUT);
    record_status(job->recorder, status);
}

// `cause` is NULL, or what stops the run. It is said while the folder still takes messages.
static void finish(Job *job, const char *cause) {
    const Course *course = job->simulation->course;
    const bool is_over = course_is_over(course);
    if (job->claim)
        close_folder(job, is_over ? "finished" : "stopped", is_over);
    if (course->cuts > 0)
        note(job->simulation->scope, "steps that failed and were cut: %lld",
             (long long)course->cuts);
    const int64_t step = state_of(job)->step;
    if (cause)
        note(job->simulation->scope, "%s, so the run stops with a checkpoint at step %lld%s", cause,
             (long long)step, step > job->recorder->first_step ? "" : ", having gained none");
    end_job(job, is_over ? FINISHED : "was stopped");
}

static void take_up_options(void *argument) {
    Job *job = argument;
    Simulation *simulation = job->simulation;
    bool has_work = true;
    phase_begin(simulation->phases, PHASE_OUTPUT);
    if (job->options.folder) {
        job->claim = scope_open(simulation->scope);
        has_work = start_job(job->claim, job->recorder, &job->options, &job->alarm);
    } else {
        if (job->options.from)
            resume_branch(job->recorder, job->options.from);
        alarm_saved(&job->alarm, wall_time());
    }
    phase_end(simulation->phases, PHASE_OUTPUT);
    job->first_time = state_of(job)->time;
    job->first_wall_time = wall_time();
    report_progress(job);
    if (!has_work)
        end_job(job, FINISHED);
    else if (course_is_over(simulation->course))
        finish(job, NULL);
}

static const char *copy_of(Scope *scope, const char *text) {
    return text ? scope_format(scope, "%s", text) : NULL;
}

static void refuse_options(const Job *job, const PliantRunOptions *options) {
    Scope *scope = job->simulation->scope;
    refuse_contradictions(scope, options);
    if (job->options.folder || job->options.from)
        fail_input(scope, (Place){0},
                   "the run was opened already; pliant_advance() goes on with it");
    if ((options->folder && !*options->folder) || (options->from && !*options->from))
        fail_input(scope, (Place){0}, "the name of the folder or the checkpoint is empty");
    if (options->resume && !options->folder)
        fail_input(scope, (Place){0}, "`resume` needs the folder of the run");
    if ((options->resume || options->from) && state_of(job)->step > 0)
        fail_input(scope, (Place){0},
                   "a checkpoint cannot be read after steps; load the scene again");
}

// A refusal changes nothing, unless a checkpoint may have been read.
void job_open(Job *job, const PliantRunOptions *options) {
    Simulation *simulation = job->simulation;
    Scope *scope = simulation->scope;
    require_going(job);
    refuse_options(job, options);
    job->options = *options;
    job->options.folder = copy_of(scope, options->folder);
    job->options.from = copy_of(scope, options->from);
    if (!job->recorder && (options->folder || options->from))
        job->recorder = recorder_create(simulation, NULL);
    if (job->recorder)
        job->recorder->folder = job->options.folder;
    job->alarm = alarm_create(simulation->model, options);
    const Outcome outcome = attempt(scope, take_up_options, job);
    if (outcome != SUCCESS && outcome != SYSTEM_FAULT) {
        phase_end(simulation->phases, PHASE_OUTPUT);
        end_job(job, options->resume || options->from ? "has failed" : NULL);
        job->options = (PliantRunOptions){0};
    }
    if (outcome != SUCCESS)
        fail_again(scope);
}

// Without a folder it does all the same what bears on the steps that follow.
static void save(Job *job) {
    const double start = wall_time();
    if (job->claim) {
        record_checkpoint(job->recorder);
        record_status(job->recorder, "running");
    } else {
        integrator_forget(job->simulation->integrator);
    }
    alarm_saved(&job->alarm, start);
}

static void write_due(Job *job, Due due) {
    phase_begin(job->simulation->phases, PHASE_OUTPUT);
    if (job->claim)
        record_results(job->recorder, due.frame, due.row);
    if (due.frame)
        alarm_poll_soon(&job->alarm);
    if (due.checkpoint)
        save(job);
    phase_end(job->simulation->phases, PHASE_OUTPUT);
}

static bool is_at_goal(const Job *job) {
    const State *state = state_of(job);
    return course_is_over(job->simulation->course) || state->step >= job->goal_step ||
           (isfinite(job->goal_time) &&
            !is_later(job->simulation->scene, job->goal_time, state->time));
}

static void take_steps(void *argument) {
    Job *job = argument;
    const TimeIntegrator *integrator = job->simulation->integrator;
    while (!is_at_goal(job)) {
        const Urge urge = alarm_before_step(&job->alarm, stage_is_explicit(integrator->stage));
        if (urge > URGE_CHECKPOINT && integrator_is_settled(integrator))
            return;
        const bool settle = urge != URGE_NONE || integrator->state->step + 1 == job->goal_step;
        Due due = course_step(job->simulation->course, job->goal_time, settle);
        due.checkpoint |= urge == URGE_CHECKPOINT && integrator_is_settled(integrator);
        write_due(job, due);
        report_progress(job);
    }
}

// Bad input in mid-run, such as an expression that is not finite, may have spoilt the state.
static _Noreturn void wind_up_failure(Job *job, Outcome outcome) {
    Simulation *simulation = job->simulation;
    Scope *scope = simulation->scope;
    if (outcome == SYSTEM_FAULT)
        fail_again(scope);
    const char *message = recover(scope);
    phase_end(simulation->phases, PHASE_STEPPING);
    if (outcome == BAD_INPUT) {
        if (job->claim)
            record_status(job->recorder, "failed");
        fail_input(scope, (Place){0}, "%s", message);
    }
    course_drop_plan(simulation->course);
    simulation_show(simulation);
    model_set_time(simulation->model, simulation->state->time, 0);
    if (!job->claim) {
        simulation_plan_restart(simulation);
        fail_solve(scope, "%s. The state is the last good one, at t = %g", message,
                   simulation->state->time);
    }
    const bool is_suspect = simulation->integrator->trouble.is_instability;
    if (is_suspect)
        checkpoint_write_failed(&job->recorder->subject, job->recorder->folder);
    job->recorder->checkpoint_step = is_suspect ? simulation->state->step : -1;
    close_folder(job, "failed", true);
    fail_solve(scope, "%s. The last good state, at t = %g, is the last frame%s", message,
               simulation->state->time,
               is_suspect ? ". The instability may have grown for long before that, so --resume "
                            "goes back to an earlier checkpoint, if any: see that the energies "
                            "were still sound there"
                          : " and checkpoint");
}

// Without a folder there is nothing to wind up, and the run may go on.
static void stop_short(Job *job) {
    const char *cause =
        job->alarm.urge == URGE_SIGNAL ? "a signal came" : "the wall time is nearly over";
    job->alarm.urge = URGE_NONE;
    alarm_poll_soon(&job->alarm);
    if (job->claim)
        finish(job, cause);
}

static void go_to_goal(void *argument) {
    Job *job = argument;
    const Outcome outcome = attempt(job->simulation->scope, take_steps, job);
    if (outcome != SUCCESS)
        wind_up_failure(job, outcome);
    if (course_is_over(job->simulation->course))
        finish(job, NULL);
    else if (!is_at_goal(job))
        stop_short(job);
}

void job_advance(Job *job, double time, int64_t steps) {
    Simulation *simulation = job->simulation;
    if (job->ending == FINISHED && steps == ANY_NUMBER_OF_STEPS)
        return;
    require_going(job);
    simulation_start(simulation);
    if (!job->has_stepped)
        warn_of_crowding(simulation->scope, &simulation->team);
    job->has_stepped = true;
    job->goal_time = time;
    job->goal_step = steps == ANY_NUMBER_OF_STEPS ? steps : state_of(job)->step + steps;
    attempt_or_end(job, go_to_goal);
    if (is_at_goal(job))
        return;
    Diagnostics *diagnostics = scope_diagnostics(simulation->scope);
    diagnostics->outcome = STOPPED;
    snprintf(diagnostics->message, MESSAGE_SIZE, "the run was stopped at t = %g",
             state_of(job)->time);
    fail_again(simulation->scope);
}

void job_expect_change(Job *job) {
    require_going(job);
    if (job->recorder)
        job->recorder->checkpoint_step = -1;
}

void job_checkpoint(Job *job) {
    if (!job->options.folder)
        fail_input(job->simulation->scope, (Place){0},
                   "a checkpoint needs a folder; name one in pliant_open()");
    if (job->ending == FINISHED)
        return;
    require_going(job);
    simulation_start(job->simulation);
    write_due(job, (Due){.checkpoint = true});
}

static void start(void *simulation) {
    simulation_start(simulation);
}

// A state that was refused must not cost the run its checkpoint.
static void close_early(void *argument) {
    Job *job = argument;
    Simulation *simulation = job->simulation;
    const Outcome outcome = job->claim ? attempt(simulation->scope, start, simulation) : SUCCESS;
    if (outcome != SUCCESS && (outcome != BAD_INPUT || !simulation->restart))
        fail_again(simulation->scope);
    if (outcome != SUCCESS) {
        warn(simulation->scope, "%s; the checkpoint has the bodies where they were before",
             recover(simulation->scope));
        undo_jumps(simulation);
        simulation_start(simulation);
    }
    finish(job, NULL);
}

void job_close(Job *job) {
    if (!job->ending)
        attempt_or_end(job, close_early);
}
