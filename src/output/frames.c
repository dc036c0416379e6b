#include "output/frames.h"

#include "output/arrays.h"
#include "output/folder.h"
#include "output/mesh_file.h"
#include "output/series.h"

struct Frames {
    Scope *scope;
    const Model *model;
    const char *folder;
    FieldSet fields; // that the scene asks for
    int grid_count;
    Grid *grids;
    const Rows *rows;
    int kept;
    FieldSet kept_fields;
    Series *series; // on rank 0
};

static Grid describe_grid(const Rows *rows) {
    const int corners = rows->body ? piece_nodes_per_cell(&rows->body->piece) : 3;
    Grid grid = {rows->name, corners, rows->vertex_slab.total, rows->cell_slab.total};
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (rows_have_field(rows, field))
            grid.fields[field] = field_format(field);
    return grid;
}

static void write_blanks(const Frames *frames, FieldSet fields) {
    Scope *scratch = scope_open(frames->scope);
    const Blanks blanks = list_blanks(scratch, frames->grids, frames->grid_count, fields);
    if (blanks.count > 0) {
        ParallelFile *file = file_create(scratch, frames->model->team,
                                         path_in(scratch, frames->folder, BLANKS_FILE));
        for (const Blank *blank = blanks.items; blank < blanks.items + blanks.count; blank++) {
            const Rows *rows = &frames->rows[blank->grid];
            const FieldFormat *format = blank->format;
            write_array(
                file, rows,
                (Array){format->name, format->on_cells ? &rows->cell_slab : &rows->vertex_slab,
                        format->shape, NEW(scratch, Mat3, rows->vertex_count + rows->cell_count)});
        }
        file_commit(file);
    }
    scope_close(scratch);
}

// The series lets go of a frame before it is removed.
static void keep_earlier_frames(void *argument) {
    Frames *frames = argument;
    Scope *scope = frames->scope;
    const char *folder = path_in(scope, frames->folder, FRAMES_FOLDER);
    frames->series = series_create(scope, frames->folder, frames->grids, frames->grid_count);
    frames->kept_fields = series_recall(frames->series, frames->kept);
    series_publish(frames->series, true);
    remove_numbered(scope, folder, frames->kept);
}

Frames *frames_open(Scope *scope, const Model *model, const Rows *rows, Fingerprints prints,
                    const char *folder, int kept) {
    const Scene *scene = model->scene;
    const Team *team = model->team;
    const int count = scene->body_count + scene->obstacle_count;
    Frames *frames = NEW(scope, Frames, 1);
    *frames = (Frames){
        scope,        model,       folder, .grid_count = count, .grids = NEW(scope, Grid, count),
        .rows = rows, .kept = kept};
    for (Field field = 0; field < FIELD_COUNT; field++)
        frames->fields |= (FieldSet)scene->output.fields[field] << field;
    for (int g = 0; g < count; g++)
        frames->grids[g] = describe_grid(&frames->rows[g]);
    team_delegate(team, scope, keep_earlier_frames, frames);

    const char *mesh = path_in(scope, folder, MESH_H5_FILE);
    if (!FIRST_RANK_SEES(team, file_exists(mesh)))
        mesh_file_write(scope, model, frames->rows, prints, mesh);
    write_blanks(frames, frames->fields | (FieldSet)team_total(team, frames->kept_fields));
    return frames;
}

static void write_grid(const Frames *frames, ParallelFile *file, Showing *showing,
                       const Rows *rows) {
    write_array(file, rows, position_array(showing, rows));
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (rows_have_field(rows, field) && frames->fields & 1u << field)
            write_array(file, rows, field_array(showing, rows, field));
}

static ParallelFile *begin_frame(Scope *scratch, const Frames *frames, int number,
                                 const Snapshot *snapshot, double obstacles_time) {
    const char *folder = path_in(scratch, frames->folder, FRAMES_FOLDER);
    ParallelFile *file =
        file_create(scratch, frames->model->team, numbered_file(scratch, folder, number));
    file_attribute(file, "time", snapshot->state->time);
    Showing showing = {scratch, snapshot, obstacles_time};
    for (int g = 0; g < frames->grid_count; g++)
        write_grid(frames, file, &showing, &frames->rows[g]);
    return file;
}

static void end_frame(Frames *frames, ParallelFile *file, int number, double time) {
    file_commit(file);
    if (frames->series)
        series_add(frames->series, (ShownFrame){number, frames->fields, time});
}

void frames_write(Frames *frames, int number, const Snapshot *snapshot) {
    Scope *scratch = scope_open(frames->scope);
    const double time = snapshot->state->time;
    end_frame(frames, begin_frame(scratch, frames, number, snapshot, time), number, time);
    scope_close(scratch);
}

// The way back has the same positions as the way there.
enum { HALF_PERIOD = 6 };

static const char *phase_name(Scope *scope, int phase) {
    return phase == 0 ? "position" : scope_format(scope, "position_%d", 180 / HALF_PERIOD * phase);
}

static void write_phases(Showing *showing, ParallelFile *file, const Rows *rows,
                         const Vec3 *about) {
    Scope *scratch = showing->scope;
    const Model *model = showing->snapshot->model;
    const Vec3 *height = showing->snapshot->state->u;
    const Index first = rows->body ? rows->body->first_node : 0;
    const Vec3 *still = rows->body ? NULL : position_array(showing, rows).values;
    for (int phase = 1; phase <= HALF_PERIOD; phase++) {
        const double share = cos(M_PI * phase / HALF_PERIOD);
        Vec3 *positions = NEW(scratch, Vec3, rows->vertex_count);
        for (Index k = 0, node = first; k < rows->vertex_count; k++, node++)
            positions[k] = still ? still[k]
                                 : add_scaled(add(model->placed[node], about[node]), share,
                                              sub(height[node], about[node]));
        file_lasting_dataset(file, rows->name, phase_name(scratch, phase), &rows->vertex_slab,
                             VECTOR_ROW, positions);
    }
}

void frames_write_swing(Frames *frames, int number, const Snapshot *snapshot, Swing swing) {
    Scope *scratch = scope_open(frames->scope);
    ParallelFile *file = begin_frame(scratch, frames, number, snapshot, 0);
    file_attribute(file, "frequency_hz", swing.frequency);
    file_attribute(file, "modal_mass", swing.mass);
    for (int g = 0; g < frames->grid_count; g++)
        write_phases(&(Showing){scratch, snapshot}, file, &frames->rows[g], swing.about);
    end_frame(frames, file, number, snapshot->state->time);
    ShownFrame period[2 * HALF_PERIOD];
    for (int k = 0; k < COUNT_OF(period); k++)
        period[k] = (ShownFrame){number, frames->fields, (double)k / COUNT_OF(period),
                                 phase_name(scratch, k <= HALF_PERIOD ? k : COUNT_OF(period) - k)};
    if (frames->series)
        xdmf_write(scratch, frames->folder, scope_format(scratch, SWING_NAME, number + 1),
                   frames->grids, frames->grid_count, period, COUNT_OF(period));
    scope_close(scratch);
}

void frames_publish(Frames *frames, bool urgent) {
    if (frames->series)
        series_publish(frames->series, urgent);
}
