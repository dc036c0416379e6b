#include "output/series.h"

#include "base/timer.h"
#include "io/stored_file.h"
#include "output/folder.h"

struct Series {
    Scope *scope;
    const char *folder;
    const Grid *grids;
    int grid_count;
    LIST(ShownFrame) frames;
    Index published;  // how many of them, or -1
    double next_turn; // on the wall clock
};

Series *series_create(Scope *scope, const char *folder, const Grid *grids, int grid_count) {
    Series *series = NEW(scope, Series, 1);
    *series = (Series){scope, folder, grids, grid_count, .published = -1};
    return series;
}

void series_add(Series *series, ShownFrame frame) {
    *APPEND(series->scope, series->frames) = frame;
}

typedef struct {
    Scope *scope;
    const Series *series;
    const char *path;
    ShownFrame frame;
} Inspection;

static void inspect_frame(void *argument) {
    Inspection *inspection = argument;
    const Series *series = inspection->series;
    const StoredFile *file = stored_open(inspection->scope, inspection->path);
    inspection->frame.time = stored_attribute(file, "time");
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const Grid *grid = first_grid_with(series->grids, series->grid_count, field);
        if (grid && stored_has(file, path_in(inspection->scope, grid->name, field_names[field])))
            inspection->frame.fields |= 1u << field;
    }
}

FieldSet series_recall(Series *series, int count) {
    const char *folder = path_in(series->scope, series->folder, FRAMES_FOLDER);
    FieldSet fields = 0;
    for (int number = 0; number < count; number++) {
        Scope *scratch = scope_open(series->scope);
        Inspection inspection = {scratch, series, numbered_file(scratch, folder, number), {number}};
        if (attempt(scratch, inspect_frame, &inspection) == SUCCESS) {
            series_add(series, inspection.frame);
            fields |= inspection.frame.fields;
        }
        recover(scratch);
        scope_close(scratch);
    }
    if (series->frames.count < count)
        warn(series->scope, "%d of the %d frames in %s are gone or damaged, and are not shown",
             count - series->frames.count, count, folder);
    return fields;
}

void series_publish(Series *series, bool urgent) {
    if (series->published == series->frames.count)
        return;
    const double start = wall_time();
    if (!urgent && start < series->next_turn)
        return;
    const ShownFrame *frames = series->frames.items;
    const Index count = series->published = series->frames.count;
    xdmf_write(series->scope, series->folder, "results", series->grids, series->grid_count, frames,
               count);
    for (const Grid *grid = series->grids; grid < series->grids + series->grid_count; grid++)
        xdmf_write(series->scope, series->folder, grid->name, grid, 1, frames, count);
    series->next_turn = start + 10 * (wall_time() - start);
}
