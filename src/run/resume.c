#include "run/resume.h"

#include "model/clock.h"
#include "model/constraints/constraints.h"
#include "model/reduced/lean.h"
#include "output/folder.h"
#include "output/history_file.h"
#include "run/bases.h"
#include "run/interventions.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CHANGES_REPORTED = 20 };

typedef struct {
    const char *path; // NULL if there was none
    Changes changes;
} Restored;

static Restored restore_newest(Recorder *recorder, const char *folder) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const Team *team = &simulation->team;
    const Numbers steps = team->rank == 0 ? list_numbered(scope, folder) : (Numbers){0};
    for (Index n = (Index)team_total(team, steps.count) - 1; n >= 0; n--) {
        const uint64_t step = team_wrapped_total(team, steps.items ? (uint64_t)steps.items[n] : 0);
        const char *path = numbered_file(scope, folder, (int64_t)step);
        const Restoration found = checkpoint_read(scope, &recorder->subject, path);
        if (!found.damage)
            return (Restored){path, found.changes};
        if (n == 0)
            fail_input(scope, (Place){0},
                       "%s, and no earlier checkpoint is left; put back a copy, or start anew "
                       "without it",
                       found.damage);
        warn(scope, "%s; trying the checkpoint before it", found.damage);
    }
    return (Restored){0};
}

// A changed motion may ask for held vertices to be elsewhere than they are.
static void warn_of_jump(const Model *model, const State *state) {
    const Constraints *constraints = model->constraints;
    Index worst = -1;
    double longest = 0;
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        const double way = norm(hold_way(hold, state->u[hold->node]));
        if (way > fmax(longest, 1e-6 * model_body(model, hold->node)->edge_length)) {
            longest = way;
            worst = hold->node;
        }
    }
    const Spot spot = model_agree_on_spot(model, worst, -longest);
    team_max(model->team, &longest, 1);
    if (longest > 0)
        warn(model->scope,
             "the next step jerks %s by %g, as its constraint's motion no longer passes through "
             "where it is at t = %g",
             spot.text, longest, state->time);
}

static void take_up(const Recorder *recorder, Restored restored) {
    Simulation *simulation = recorder->simulation;
    const State *state = simulation->state;
    const SceneStage *last = last_stage(simulation->scene);
    if (is_later(simulation->scene, state->time, last->end))
        fail_input(simulation->scope, last->place,
                   "the run is to end at t = %.15g, but %s is at t = %.15g already; set a later "
                   "end, or go on from an earlier checkpoint with --from",
                   last->end, restored.path, state->time);
    follow_stored_bases(simulation->model);
    if (simulation->integrator->model != simulation->model)
        lean_take_up(simulation->integrator->model, simulation->integrator->state, state);
    simulation->has_started = true;
    resume_interventions(simulation);
    course_resume(simulation->course);
    model_set_time(simulation->model, state->time, 0);
    team_agree(&simulation->team, simulation->scope);
    contact_resume(simulation->contact, state);
}

// A static step takes the held vertices to their targets by a sweep, however far that is.
static void refuse_jump(const Simulation *simulation) {
    contact_refuse_jump(simulation->contact, simulation->state,
                        simulation->integrator->stage->integrator != STATIC);
}

// As a comment that no character of a path can end or spoil.
static void add_to_past(Recorder *recorder, const char *subject, const char *predicate) {
    Scope *scope = recorder->simulation->scope;
    const State *state = recorder->simulation->state;
    char *line = scope_format(scope, "# At step %lld, t = %g, %s %s", (long long)state->step,
                              state->time, subject, predicate);
    for (char *c = line; *c; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    recorder->subject.past = scope_format(scope, "%s%s\n", recorder->subject.past, line);
}

static void report(Recorder *recorder, const char *verb, Restored restored) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const State *state = simulation->state;
    note(scope, "%s from %s, at step %lld and t = %g", verb, restored.path, (long long)state->step,
         state->time);
    Changes changes = restored.changes;
    if (changes.count > MOST_CHANGES_REPORTED) {
        const int more = changes.count - MOST_CHANGES_REPORTED + 1;
        changes.count = MOST_CHANGES_REPORTED;
        changes.items[changes.count - 1] =
            (Change){scope_format(scope, "%d more keys", more), "change"};
    }
    for (const Change *change = changes.items; change < changes.items + changes.count; change++) {
        note(scope, "%s %s", change->key, change->what);
        add_to_past(recorder, change->key, change->what);
    }
    if (changes.count > 0 && state->step > 0)
        warn_of_jump(simulation->model, state);
}

// With no step left to take, a change would pass the old results off as those of the new scene.
// Only a run that is unfinished `may_end_here`.
static void refuse_idle_changes(const Recorder *recorder, Changes changes, bool may_end_here,
                                const char *cure) {
    for (const Change *change = changes.items; change < changes.items + changes.count; change++)
        if (change->kind == CHANGES_MOTION &&
            !(may_end_here && !fnmatch("@(stages|@(time|stages)*.end)", change->key, FNM_EXTMATCH)))
            fail_input(recorder->simulation->scope, change->place,
                       "%s %s, but the run in %s has reached its end, %s start anew in another "
                       "folder or with --overwrite",
                       change->key, change->what, recorder->folder, cure);
}

static Finding accept_finished(const Recorder *recorder, Changes changes) {
    Scope *scope = recorder->simulation->scope;
    for (const Change *change = changes.items; change < changes.items + changes.count; change++)
        warn(scope, "%s %s, which has no effect on a finished run", change->key, change->what);
    note(scope, "the run in %s has finished already", recorder->folder);
    return FOUND_FINISHED;
}

static bool has_status(const Recorder *recorder, const char *status) {
    const Simulation *simulation = recorder->simulation;
    return FIRST_RANK_SEES(&simulation->team,
                           folder_has_status(simulation->scope, recorder->folder, status));
}

static void require_same_scene(void *argument) {
    const Recorder *recorder = argument;
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope, *opened = scope_open(scope);
    const char *path = path_in(scope, recorder->folder, SCENE_FILE);
    const char *mesh = path_in(scope, recorder->folder, MESH_H5_FILE);
    const Bytes earlier = read_file(scope, path, 4 * (size_t)LIMIT_SCENE_BYTES, (Place){0});
    Changes changes = scene_changes(scope, simulation->scene, earlier, path);
    if (file_exists(mesh))
        compare_fingerprints(scope, recorder->subject.prints, stored_open(opened, mesh), &changes);
    scope_close(opened);
    require_allowed(scope, changes, scope_format(scope, "the run in %s", recorder->folder));
    if (folder_has_status(scope, recorder->folder, "finished")) {
        refuse_idle_changes(recorder, changes, false, "and its checkpoints are gone;");
        accept_finished(recorder, changes);
    }
}

static Finding without_checkpoint(Recorder *recorder) {
    Scope *scope = recorder->simulation->scope;
    const Team *team = &recorder->simulation->team;
    if (FIRST_RANK_SEES(team, folder_has_scene(scope, recorder->folder))) {
        team_delegate(team, scope, require_same_scene, recorder);
        if (has_status(recorder, "finished"))
            return FOUND_FINISHED;
    }
    if (has_status(recorder, "stopped"))
        warn(scope, "the checkpoints of %s are gone, so the run starts from the beginning",
             recorder->folder);
    else
        note(scope, "%s has no checkpoint yet, so the run starts from the beginning",
             recorder->folder);
    return FOUND_NOTHING;
}

static void check_history(void *argument) {
    const Recorder *recorder = argument;
    Scope *scope = recorder->simulation->scope;
    history_file_check(scope, path_in(scope, recorder->folder, HISTORY_FILE), recorder->row_step);
}

Finding resume_run(Recorder *recorder) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const Restored restored =
        restore_newest(recorder, path_in(scope, recorder->folder, CHECKPOINTS_FOLDER));
    if (!restored.path)
        return without_checkpoint(recorder);
    take_up(recorder, restored);
    if (course_is_over(simulation->course)) {
        const bool finished = has_status(recorder, "finished");
        refuse_idle_changes(recorder, restored.changes, !finished,
                            "so no step would show it; set a later end, or");
        if (finished)
            return accept_finished(recorder, restored.changes);
    }
    team_delegate(&simulation->team, scope, check_history, recorder);
    refuse_jump(simulation);
    report(recorder, "resuming", restored);
    return FOUND_CHECKPOINT;
}

static Restored restore_source(Recorder *recorder, const char *source) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const Team *team = &simulation->team;
    if (access(source, R_OK) != 0)
        complain(scope, 0, (Place){source}, "cannot read the checkpoint: %s", strerror(errno));
    team_agree(team, scope);

    const char *inner = path_in(scope, source, CHECKPOINTS_FOLDER);
    const bool is_file = !FIRST_RANK_SEES(team, is_folder(source));
    const char *folder = is_file ? dirname(scope_format(scope, "%s", source))
                         : FIRST_RANK_SEES(team, is_folder(inner)) ? inner
                                                                   : source;
    if (recorder->folder &&
        FIRST_RANK_SEES(team,
                        is_same_file(folder, path_in(scope, recorder->folder, CHECKPOINTS_FOLDER))))
        fail_input(scope, (Place){source},
                   "a branch needs another folder than its checkpoint's, so choose one with -o; to "
                   "go back within %s, remove the later checkpoints and use --resume",
                   recorder->folder);
    if (!is_file)
        return restore_newest(recorder, folder);
    const Restoration found = checkpoint_read(scope, &recorder->subject, source);
    if (found.damage)
        fail_input(scope, (Place){0}, "%s; choose another checkpoint", found.damage);
    return (Restored){source, found.changes};
}

void resume_branch(Recorder *recorder, const char *source) {
    const Simulation *simulation = recorder->simulation;
    const Restored restored = restore_source(recorder, source);
    if (!restored.path)
        fail_input(simulation->scope, (Place){source}, "this folder holds no checkpoint");
    take_up(recorder, restored);
    if (course_is_over(simulation->course))
        fail_input(simulation->scope, last_stage(simulation->scene)->place,
                   "%s is at the run's end, t = %g, so the branch has no step to take; set a later "
                   "end",
                   restored.path, simulation->state->time);
    refuse_jump(simulation);
    add_to_past(recorder, "the run branches from", restored.path);
    report(recorder, "branching", restored);
}
