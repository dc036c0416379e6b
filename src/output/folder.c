#include "output/folder.h"

#include "io/text_file.h"

#include <string.h>

#define SCENE_START "# " SIGNATURE " "

static const char *const RESULT_FILES[] = {SUMMARY_FILE, HISTORY_FILE,     MESH_H5_FILE,
                                           BLANKS_FILE,  MODES_FILE,       MESSAGES_FILE,
                                           SOURCE_FILE,  FAILED_CHECKPOINT};

static bool says_at_top(const char *path, const char *words) {
    char start[128] = {0};
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const bool found = fread(start, 1, sizeof start - 1, file) > 0 && strstr(start, words);
    fclose(file);
    return found;
}

bool folder_has_scene(Scope *scope, const char *folder) {
    return says_at_top(path_in(scope, folder, SCENE_FILE), SIGNATURE);
}

bool folder_has_checkpoints(Scope *scope, const char *folder) {
    return list_numbered(scope, path_in(scope, folder, CHECKPOINTS_FOLDER)).count > 0;
}

bool folder_has_status(Scope *scope, const char *folder, const char *status) {
    return says_at_top(path_in(scope, folder, SUMMARY_FILE),
                       scope_format(scope, "\"status\": \"%s\"", status));
}

static void refuse_if_there(Scope *scope, const char *path) {
    if (file_exists(path))
        fail_input(scope, (Place){0},
                   "%s is not a result of Pliant's, and the run would replace it; choose another "
                   "folder with -o",
                   path);
}

static void refuse_unsigned(Scope *scope, const char *path) {
    if (!says_at_top(path, SIGNATURE))
        refuse_if_there(scope, path);
}

static void refuse_numbered(Scope *scope, const char *folder) {
    const Numbers numbers = list_numbered(scope, folder);
    if (numbers.count > 0)
        refuse_if_there(scope, numbered_file(scope, folder, numbers.items[0]));
}

static void refuse_guide(Scope *scope, const char *folder, const SceneGuide *guide) {
    if (guide->film.path && is_same_file(guide->film.path, folder))
        fail_input(scope, guide->film.place,
                   "the results would replace this guide; choose another folder with -o");
}

static void refuse_foreign(Scope *scope, const char *folder, const Scene *scene) {
    for (int b = 0; b < scene->body_count; b++)
        refuse_guide(scope, folder, &scene->bodies[b].track.guide);
    for (int c = 0; c < scene->constraint_count; c++)
        refuse_guide(scope, folder, &scene->constraints[c].follow);
    refuse_unsigned(scope, path_in(scope, folder, SCENE_FILE));
    if (!folder_has_scene(scope, folder) && !folder_has_checkpoints(scope, folder)) {
        for (int n = 0; n < COUNT_OF(RESULT_FILES); n++)
            refuse_if_there(scope, path_in(scope, folder, RESULT_FILES[n]));
        refuse_numbered(scope, path_in(scope, folder, FRAMES_FOLDER));
    }
    for (int n = -1; n < scene->body_count + scene->obstacle_count; n++) {
        const char *stem = n < 0                   ? "results"
                           : n < scene->body_count ? scene->bodies[n].name
                                                   : scene->obstacles[n - scene->body_count].name;
        refuse_unsigned(scope, scope_format(scope, "%s/%s.xdmf", folder, stem));
    }
}

void folder_refuse_used(Scope *scope, const char *folder, const Scene *scene, bool may_be_used,
                        const char *other_cure) {
    if ((folder_has_scene(scope, folder) || folder_has_checkpoints(scope, folder)) && !may_be_used)
        fail_input(scope, (Place){0},
                   "%s holds the results of an earlier run; %schoose another folder with -o, or "
                   "replace them with --overwrite",
                   folder, other_cure);
    refuse_foreign(scope, folder, scene);
}

void folder_refuse_foreign_swings(Scope *scope, const char *folder, int count) {
    for (int mode = 1; mode <= count; mode++)
        refuse_unsigned(scope, scope_format(scope, "%s/" SWING_NAME ".xdmf", folder, mode));
}

// In an order that leaves nothing misleading if the job is killed half-way: no finished run or
// checkpoint without its frames, and no series that points to a frame that is gone.
void folder_clear(Scope *scope, const char *folder) {
    remove_file(scope, path_in(scope, folder, SUMMARY_FILE));
    remove_numbered(scope, path_in(scope, folder, CHECKPOINTS_FOLDER), 0);
    const Names series = list_folder(scope, folder, "*.xdmf?(" DRAFT_SUFFIX ")");
    for (Index n = 0; n < series.count; n++)
        if (says_at_top(path_in(scope, folder, series.items[n]), SIGNATURE))
            remove_file(scope, path_in(scope, folder, series.items[n]));
    remove_numbered(scope, path_in(scope, folder, FRAMES_FOLDER), 0);
    for (int n = 0; n < COUNT_OF(RESULT_FILES); n++) {
        remove_file(scope, path_in(scope, folder, RESULT_FILES[n]));
        remove_file(scope, draft_name(scope, path_in(scope, folder, RESULT_FILES[n])));
    }
}

void folder_write_scene(Scope *scope, const char *folder, const Scene *scene, const char *past) {
    TextFile *file = text_draft(scope, path_in(scope, folder, SCENE_FILE));
    fprintf(file->stream, SCENE_START PLIANT_VERSION ": the scene as run.\n%s%s", past,
            scene->as_run);
    text_publish(file);
}

static void write_text(Scope *scope, const char *path, Bytes text) {
    TextFile *file = text_draft(scope, path);
    fwrite(text.data, 1, text.size, file->stream);
    text_publish(file);
}

void folder_write_source(Scope *scope, const char *folder, Bytes text) {
    if (strncmp(text.data, SCENE_START, strlen(SCENE_START)) != 0)
        write_text(scope, path_in(scope, folder, SOURCE_FILE), text);
}

void folder_copy_records(Scope *scope, const char *from, const char *to) {
    static const char *const names[] = {SOURCE_FILE, MESSAGES_FILE, HISTORY_FILE, SUMMARY_FILE};
    for (int n = 0; n < COUNT_OF(names); n++) {
        const char *path = path_in(scope, from, names[n]);
        if (file_exists(path))
            write_text(scope, path_in(scope, to, names[n]),
                       read_file(scope, path, SIZE_MAX / 2, (Place){0}));
    }
}
