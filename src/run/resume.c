#include "run/resume.h"

#include "model/clock.h"
#include "model/constraints.h"
#include "output/checkpoint.h"
#include "output/folder.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CHANGES_REPORTED = 20 };

typedef struct {
    const char *path; // NULL if there was none
    Changes changes;
} Restored;

// Rank 0 alone looks at folders.
#define FIRST_RANK_SEES(team, fact) (team_total(team, (team)->rank == 0 && (fact)) > 0)

static Restored restore_newest(const Recorder *recorder, const char *folder) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const Team *team = &simulation->team;
    const Numbers steps = team->rank == 0 ? list_numbered(scope, folder) : (Numbers){0};
    for (Index n = (Index)team_total(team, steps.count) - 1; n >= 0; n--) {
        const uint64_t step = team_wrapped_total(team, steps.items ? (uint64_t)steps.items[n] : 0);
        const char *path = numbered_file(scope, folder, (int64_t)step);
        const Restoration found = checkpoint_read(scope, simulation->model, recorder->prints, path);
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
    const Simulation *simulation = recorder->simulation;
    const State *state = simulation->state;
    const SceneStage *last = last_stage(simulation->scene);
    if (is_later(simulation->scene, state->time, last->end))
        fail_input(simulation->scope, last->place,
                   "the run is to end at t = %.15g, but %s is at t = %.15g already; set a later "
                   "end, or go on from an earlier checkpoint with --from",
                   last->end, restored.path, state->time);
    course_resume(simulation->course);
    model_set_time(simulation->model, state->time, 0);
    team_agree(&simulation->team, simulation->scope);
}

static void report(const Simulation *simulation, const char *verb, Restored restored) {
    Scope *scope = simulation->scope;
    const State *state = simulation->state;
    note(scope, "%s from %s, at step %lld and t = %g", verb, restored.path, (long long)state->step,
         state->time);
    const Changes changes = restored.changes;
    for (Index c = 0; c < changes.count && c < MOST_CHANGES_REPORTED; c++)
        note(scope, "%s changes from %s to %s", changes.items[c].key, changes.items[c].before,
             changes.items[c].now);
    if (changes.count > MOST_CHANGES_REPORTED)
        note(scope, "%d more keys change", changes.count - MOST_CHANGES_REPORTED);
    if (changes.count > 0 && state->step > 0)
        warn_of_jump(simulation->model, state);
}

// With no step left to take, a change would pass the old results off as those of the new scene.
static Finding accept_finished(const Recorder *recorder, Changes changes, const char *cure) {
    Scope *scope = recorder->simulation->scope;
    const Change *end = changes.items + changes.count;
    for (const Change *change = changes.items; change < end; change++)
        if (change->kind == CHANGES_MOTION)
            fail_input(scope, change->place,
                       "%s: %s here, but the run in %s has finished with %s, %s start anew in "
                       "another folder or with --overwrite",
                       change->key, change->now, recorder->folder, change->before, cure);
    for (const Change *change = changes.items; change < end; change++)
        warn(scope, "%s changes from %s to %s, which has no effect on a finished run", change->key,
             change->before, change->now);
    note(scope, "the run in %s has finished already", recorder->folder);
    return FOUND_FINISHED;
}

static void require_same_meshes(void *argument) {
    const Recorder *recorder = argument;
    Scope *scratch = scope_open(recorder->simulation->scope);
    const char *path = path_in(scratch, recorder->folder, MESH_H5_FILE);
    if (file_exists(path))
        require_match(scratch, first_mismatch(recorder->prints, stored_open(scratch, path)), path);
    scope_close(scratch);
}

static Finding without_checkpoint(const Recorder *recorder, bool finished) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const Team *team = &simulation->team;
    if (FIRST_RANK_SEES(team, folder_has_scene(scope, recorder->folder))) {
        const char *path = path_in(scope, recorder->folder, SCENE_FILE);
        const Bytes earlier = team_read_file(team, scope, path, 4 * (size_t)LIMIT_SCENE_BYTES);
        const Changes changes = scene_changes(scope, simulation->scene, earlier, path);
        require_allowed(scope, changes, path);
        team_delegate(team, scope, require_same_meshes, (void *)recorder);
        if (finished)
            return accept_finished(recorder, changes, "and its checkpoints are gone;");
    }
    note(scope, "%s has no checkpoint yet, so the run starts from the beginning", recorder->folder);
    return FOUND_NOTHING;
}

Finding resume_run(const Recorder *recorder) {
    const Simulation *simulation = recorder->simulation;
    Scope *scope = simulation->scope;
    const bool finished =
        FIRST_RANK_SEES(&simulation->team, folder_is_finished(scope, recorder->folder));
    const Restored restored =
        restore_newest(recorder, path_in(scope, recorder->folder, CHECKPOINTS_FOLDER));
    if (!restored.path)
        return without_checkpoint(recorder, finished);
    take_up(recorder, restored);
    if (finished && course_is_over(simulation->course))
        return accept_finished(recorder, restored.changes,
                               "so no step would show it; set a later end, or");
    report(simulation, "resuming", restored);
    return FOUND_CHECKPOINT;
}

static bool is_folder(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static bool are_one_folder(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static Restored restore_source(const Recorder *recorder, const char *source) {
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
    if (FIRST_RANK_SEES(
            team, are_one_folder(folder, path_in(scope, recorder->folder, CHECKPOINTS_FOLDER))))
        fail_input(scope, (Place){source},
                   "a branch needs another folder than its checkpoint's, so choose one with -o; to "
                   "go back within %s, remove the later checkpoints and use --resume",
                   recorder->folder);
    if (!is_file)
        return restore_newest(recorder, folder);
    const Restoration found = checkpoint_read(scope, simulation->model, recorder->prints, source);
    if (found.damage)
        fail_input(scope, (Place){0}, "%s; choose another checkpoint", found.damage);
    return (Restored){source, found.changes};
}

void resume_branch(const Recorder *recorder, const char *source) {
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
    report(simulation, "branching", restored);
}
