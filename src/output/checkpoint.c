#include "output/checkpoint.h"

#include "output/folder.h"

#include <string.h>

static const char SCENE_DATASET[] = "scene", PAST_DATASET[] = "scene_changes";
static const char FORMAT_ATTRIBUTE[] = "format_version";

static void write_file(Scope *scope, const Subject *subject, const char *path) {
    ParallelFile *file = file_create_checked(scope, subject->model->team, path);
    file_integer_attribute(file, FORMAT_ATTRIBUTE, CHECKPOINT_FORMAT);
    file_integer_attribute(file, "step", subject->state->step);
    file_attribute(file, "time", subject->state->time);
    fingerprints_write(subject->prints, file);
    file_text(file, SCENE_DATASET, subject->model->scene->as_run);
    file_text(file, PAST_DATASET, subject->past);
    registry_write(subject->model->registry, file);
    file_commit(file);
}

// The new one's name reaches the disk before an old checkpoint leaves it.
static void remove_oldest(Scope *scope, const char *folder, int keep) {
    sync_folder(folder);
    const Numbers steps = list_numbered(scope, folder);
    for (Index n = 0; n < steps.count - keep; n++)
        remove_file(scope, numbered_file(scope, folder, steps.items[n]));
}

void checkpoint_write(const Subject *subject, const char *results_folder) {
    const Model *model = subject->model;
    Scope *scratch = scope_open(model->scope);
    const char *folder = path_in(scratch, results_folder, CHECKPOINTS_FOLDER);
    if (model->team->rank == 0)
        sync_folder(path_in(scratch, results_folder, FRAMES_FOLDER));
    write_file(scratch, subject, numbered_file(scratch, folder, subject->state->step));
    if (model->team->rank == 0)
        remove_oldest(scratch, folder, model->scene->checkpoint.keep);
    scope_close(scratch);
}

void checkpoint_write_failed(const Subject *subject, const char *results_folder) {
    Scope *scope = subject->model->scope;
    write_file(scope, subject, path_in(scope, results_folder, FAILED_CHECKPOINT));
}

void require_allowed(Scope *scope, Changes changes, const char *origin) {
    for (const Change *change = changes.items; change < changes.items + changes.count; change++)
        if (change->kind == CHANGES_NEVER)
            fail_input(scope, change->place,
                       "%s %s since %s. Only time, output, checkpoint, solver, loads, motions and "
                       "guides may change when a run goes on; for another scene, start anew in "
                       "another folder or with --overwrite",
                       change->key, change->what, origin);
}

typedef struct {
    Scope *scope, *opened; // the second holds the file
    const Subject *subject;
    const char *path;
    const StoredFile *file;
    double format;
    Changes of_meshes;
    const char *scene, *past;
} Reading;

static void open_file(void *argument) {
    Reading *reading = argument;
    reading->file = stored_open(reading->opened, reading->path);
    reading->format = stored_attribute(reading->file, FORMAT_ATTRIBUTE);
    if (isnan(reading->format))
        fail_input(reading->scope, (Place){reading->path}, "it is not a checkpoint of Pliant's");
    compare_fingerprints(reading->scope, reading->subject->prints, reading->file,
                         &reading->of_meshes);
}

static void read_header(void *argument) {
    Reading *reading = argument;
    const Team *team = reading->subject->model->team;
    team_attempt(team, reading->scope, open_file, reading);
    if (reading->format > CHECKPOINT_FORMAT)
        return;
    reading->scene = stored_text(reading->scope, team, reading->file, SCENE_DATASET);
    reading->past = stored_text(reading->scope, team, reading->file, PAST_DATASET);
}

static void read_state(void *argument) {
    const Reading *reading = argument;
    registry_read(reading->subject->model->registry, reading->file);
}

// The message of a failure that the file caused, or NULL.
static const char *damage_in(Scope *scope, void (*read)(void *), Reading *reading) {
    const Outcome outcome = attempt(scope, read, reading);
    if (outcome == SYSTEM_FAULT)
        fail_again(scope);
    return outcome == SUCCESS ? NULL : recover(scope);
}

static Changes allowed_changes(const Reading *reading) {
    Scope *scope = reading->scope;
    if (reading->format > CHECKPOINT_FORMAT)
        fail_input(scope, (Place){reading->path},
                   "it has format %g, and this version reads formats up to %d; use a later Pliant",
                   reading->format, CHECKPOINT_FORMAT);
    Changes changes = scene_changes(scope, reading->subject->model->scene,
                                    (Bytes){reading->scene, strlen(reading->scene)}, reading->path);
    for (Index c = 0; c < reading->of_meshes.count; c++)
        *APPEND(scope, changes) = reading->of_meshes.items[c];
    require_allowed(scope, changes, reading->path);
    return changes;
}

Restoration checkpoint_read(Scope *scope, Subject *subject, const char *path) {
    Reading reading = {scope, scope_open(scope), subject, path};
    Restoration result = {damage_in(scope, read_header, &reading)};
    if (!result.damage) {
        result.changes = allowed_changes(&reading);
        result.damage = damage_in(scope, read_state, &reading);
    }
    if (!result.damage)
        subject->past = reading.past;
    scope_close(reading.opened);
    return result;
}
