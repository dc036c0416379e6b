#include "output/mesh_file.h"

#include "output/arrays.h"

static void write_grid(Scope *scratch, ParallelFile *file, const Model *model, const Rows *rows) {
    const Arrays arrays = mesh_arrays(scratch, model, rows);
    for (Index k = 0; k < arrays.count; k++)
        write_array(file, rows, arrays.items[k]);
    if (rows->body)
        return;
    const SceneObstacle *given = rows->obstacle->scene;
    file_label(file, rows->name, "obstacle", obstacle_kind_names[given->kind]);
    file_label(file, rows->name, "free_side", given->inside ? "inside" : "outside");
}

void mesh_file_write(Scope *scope, const Model *model, const Rows *rows, Fingerprints prints,
                     const char *path) {
    Scope *scratch = scope_open(scope);
    ParallelFile *file = file_create(scratch, model->team, path);
    fingerprints_write(prints, file);
    for (int g = 0; g < model->scene->body_count + model->scene->obstacle_count; g++)
        write_grid(scratch, file, model, &rows[g]);
    file_commit(file);
    scope_close(scratch);
}
