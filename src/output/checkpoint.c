#include "output/checkpoint.h"

#include "output/folder.h"

#include <string.h>

static const char SCENE_DATASET[] = "scene", FORMAT_ATTRIBUTE[] = "format_version";

// The frames and the new name reach the disk before an old checkpoint leaves it.
static void remove_oldest(Scope *scope, const char *folder, int keep) {
    sync_folder(folder);
    const Numbers steps = list_numbered(scope, folder);
    for (Index n = 0; n < steps.count - keep; n++)
        remove_file(scope, numbered_file(scope, folder, steps.items[n]));
}

void checkpoint_write(const Model *model, const State *state, Fingerprints prints,
                      const char *results_folder) {
    Scope *scratch = scope_open(model->scope);
    const Team *team = model->team;
    const char *folder = path_in(scratch, results_folder, CHECKPOINTS_FOLDER);
    const char *scene = model->scene->as_run;
    ParallelFile *file =
        file_create_checked(scratch, team, numbered_file(scratch, folder, state->step));
    file_integer_attribute(file, FORMAT_ATTRIBUTE, CHECKPOINT_FORMAT);
    file_integer_attribute(file, "step", state->step);
    file_attribute(file, "time", state->time);
    fingerprints_write(prints, file);
    file_values(file, dataset_of_all(team, SCENE_DATASET, NUMBER_BYTE, (Index)strlen(scene)),
                scene);
    registry_write(model->registry, file);
    file_commit(file);
    if (team->rank == 0)
        remove_oldest(scratch, folder, model->scene->checkpoint.keep);
    scope_close(scratch);
}

#define ANOTHER_SCENE                                                                              \
    "Only time, output, checkpoint, solver, loads and motions may change when a run goes on; for " \
    "another scene, start anew in another folder or with --overwrite"

void require_allowed(Scope *scope, Changes changes, const char *origin) {
    for (const Change *change = changes.items; change < changes.items + changes.count; change++)
        if (change->kind == CHANGES_NEVER)
            fail_input(scope, change->place, "%s: %s here, but %s in %s. " ANOTHER_SCENE,
                       change->key, change->now, change->before, origin);
}

void require_match(Scope *scope, const Fingerprint *mismatch, const char *origin) {
    if (mismatch)
        fail_input(scope, mismatch->place, "%s than in %s. " ANOTHER_SCENE, mismatch->difference,
                   origin);
}

typedef struct {
    Scope *scope;
    const Model *model;
    Fingerprints prints;
    const char *path;
    const StoredFile *file;
    double format;
    const Fingerprint *mismatch;
    Bytes scene;
} Reading;

static void open_file(void *argument) {
    Reading *reading = argument;
    const StoredFile *file = reading->file = stored_open(reading->scope, reading->path);
    reading->format = stored_attribute(file, FORMAT_ATTRIBUTE);
    if (reading->format > CHECKPOINT_FORMAT)
        return;
    if (isnan(reading->format) || !stored_has(file, SCENE_DATASET))
        fail_input(reading->scope, (Place){reading->path}, "it is not a checkpoint of Pliant's");
    reading->scene.size = (size_t)stored_row_count(file, SCENE_DATASET);
    reading->mismatch = first_mismatch(reading->prints, file);
}

static void read_header(void *argument) {
    Reading *reading = argument;
    const Team *team = reading->model->team;
    team_attempt(team, reading->scope, open_file, reading);
    if (reading->format > CHECKPOINT_FORMAT)
        return;
    const Dataset text =
        dataset_of_all(team, SCENE_DATASET, NUMBER_BYTE, (Index)reading->scene.size);
    char *scene = stored_read(reading->scope, team, reading->file, &text);
    if (team->rank > 0)
        scene = NEW(reading->scope, char, text.total + 1);
    MPI_Bcast(scene, (int)text.total, MPI_CHAR, 0, team->comm);
    reading->scene.data = scene;
}

static void read_state(void *argument) {
    const Reading *reading = argument;
    registry_read(reading->model->registry, reading->file);
}

// The message of a failure that the file caused, or NULL.
static const char *damage_in(Scope *scope, void (*read)(void *), Reading *reading) {
    const Outcome outcome = attempt(scope, read, reading);
    if (outcome == SYSTEM_FAULT)
        fail_again(scope);
    return outcome == SUCCESS ? NULL : recover(scope);
}

Restoration checkpoint_read(Scope *scope, const Model *model, Fingerprints prints,
                            const char *path) {
    Reading reading = {scope_open(scope), model, prints, path};
    Restoration result = {damage_in(scope, read_header, &reading)};
    if (!result.damage) {
        if (reading.format > CHECKPOINT_FORMAT)
            fail_input(
                scope, (Place){path},
                "it has format %g, and this version reads formats up to %d; use a later Pliant",
                reading.format, CHECKPOINT_FORMAT);
        result.changes = scene_changes(scope, model->scene, reading.scene, path);
        require_allowed(scope, result.changes, path);
        require_match(scope, reading.mismatch, path);
        result.damage = damage_in(scope, read_state, &reading);
    }
    scope_close(reading.scope);
    return result;
}
