#include "run/start.h"

#include "base/timer.h"
#include "output/folder.h"
#include "run/resume.h"

typedef struct {
    Scope *scope;
    Recorder *recorder;
    const PliantRunOptions *options;
} Claim;

void refuse_contradictions(Scope *scope, const PliantRunOptions *options) {
    if (options->resume && options->from)
        fail_input(scope, (Place){0},
                   "--resume and --from exclude each other; start a branch with --from, and go on "
                   "with it by --resume alone");
    if (options->resume && options->overwrite)
        fail_input(scope, (Place){0},
                   "--resume keeps the results and --overwrite removes them; choose one");
}

static void claim_folder(void *argument) {
    const Claim *claim = argument;
    Scope *scope = claim->scope;
    const char *folder = claim->recorder->folder;
    make_folder(scope, folder);
    claim->recorder->lock = lock_folder(scope, folder);
    folder_refuse_used(scope, folder, claim->recorder->simulation->scene,
                       claim->options->resume || claim->options->overwrite,
                       claim->options->from ? "" : "go on with --resume, ");
    make_folder(scope, path_in(scope, folder, FRAMES_FOLDER));
    make_folder(scope, path_in(scope, folder, CHECKPOINTS_FOLDER));
}

// Whatever came after the checkpoint goes, beginning with any word that the run has finished.
static void abandon_later_checkpoints(Scope *scope, const Recorder *recorder) {
    record_status(recorder, "running");
    if (recorder->simulation->team.rank > 0)
        return;
    remove_file(scope, path_in(scope, recorder->folder, FAILED_CHECKPOINT));
    remove_numbered(scope, path_in(scope, recorder->folder, CHECKPOINTS_FOLDER),
                    recorder->first_step + 1);
}

static void finish_set_up(Simulation *simulation) {
    phase_end(simulation->phases, PHASE_OUTPUT);
    simulation_start(simulation);
    phase_begin(simulation->phases, PHASE_OUTPUT);
}

bool start_job(Scope *scope, Recorder *recorder, const PliantRunOptions *options, Alarm *alarm) {
    const Team *team = &recorder->simulation->team;
    if (options->from)
        resume_branch(recorder, options->from);
    else if (!options->resume)
        finish_set_up(recorder->simulation);
    team_delegate(team, scope, claim_folder, &(Claim){scope, recorder, options});

    const double start = wall_time();
    const Finding finding = options->resume ? resume_run(recorder) : FOUND_NOTHING;
    if (finding == FOUND_FINISHED)
        return false;
    if (options->resume && finding == FOUND_NOTHING)
        finish_set_up(recorder->simulation);
    recorder->first_step = recorder->simulation->integrator->state->step;
    if (finding == FOUND_CHECKPOINT)
        abandon_later_checkpoints(scope, recorder);
    else if (team->rank == 0)
        folder_clear(scope, recorder->folder);
    MPI_Barrier(team->comm);
    // A branch has a checkpoint of its own from the first, or --resume would start it from time 0.
    if (options->from || (finding == FOUND_NOTHING && recorder->first_step > 0)) {
        recorder_forget_results(recorder);
        record_checkpoint(recorder);
    }
    recorder_open(recorder);
    messages_open(scope, recorder->simulation->messages, recorder->folder);
    record_status(recorder, "running");
    alarm_saved(alarm, start);
    return true;
}
