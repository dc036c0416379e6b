#include "output/frames.h"

#include "model/fastenings.h"
#include "model/tension.h"
#include "model/tracking.h"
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

static bool has_field(const Body *body, Field field) {
    return body ? scene_body_has_field(body->scene, field) : field == FIELD_DISPLACEMENT;
}

static Grid describe_grid(const Rows *rows) {
    const int corners = rows->body ? piece_nodes_per_cell(&rows->body->piece) : 3;
    Grid grid = {rows->name, corners, rows->vertex_slab.total, rows->cell_slab.total};
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (has_field(rows->body, field))
            grid.fields[field] = field_format(field);
    return grid;
}

static void write_field(ParallelFile *file, const Rows *rows, const FieldFormat *format,
                        const void *values) {
    file_lasting_dataset(file, rows->name, format->name,
                         format->on_cells ? &rows->cell_slab : &rows->vertex_slab, format->shape,
                         values);
}

static void write_blanks(const Frames *frames, FieldSet fields) {
    Scope *scratch = scope_open(frames->scope);
    const Blanks blanks = list_blanks(scratch, frames->grids, frames->grid_count, fields);
    if (blanks.count > 0) {
        ParallelFile *file = file_create(scratch, frames->model->team,
                                         path_in(scratch, frames->folder, BLANKS_FILE));
        for (const Blank *blank = blanks.items; blank < blanks.items + blanks.count; blank++) {
            const Rows *rows = &frames->rows[blank->grid];
            write_field(file, rows, blank->format,
                        NEW(scratch, Mat3, rows->vertex_count + rows->cell_count));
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

Frames *frames_open(Scope *scope, const Model *model, const Obstacle *obstacles,
                    Fingerprints prints, const char *folder, int kept) {
    const Scene *scene = model->scene;
    const Team *team = model->team;
    const int count = scene->body_count + scene->obstacle_count;
    Frames *frames = NEW(scope, Frames, 1);
    *frames = (Frames){scope,
                       model,
                       folder,
                       .grid_count = count,
                       .grids = NEW(scope, Grid, count),
                       .rows = rows_create(scope, model, obstacles),
                       .kept = kept};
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

static const void *derived_values(Scope *scratch, const Snapshot *snapshot, const Rows *rows,
                                  Field field) {
    const Model *model = snapshot->model;
    if (field == FIELD_VON_MISES) {
        double *values = NEW(scratch, double, rows->vertex_count);
        for (Index k = 0; k < rows->vertex_count; k++)
            values[k] = von_mises(snapshot->stress.of_node[rows->body->first_node + k]);
        return values;
    }
    int *ranks = NEW(scratch, int, rows->cell_count);
    for (Index k = 0; k < rows->cell_count; k++)
        ranks[k] = model->team->rank;
    return ranks;
}

static const void *segment_values(Scope *scratch, const Snapshot *snapshot, const Rows *rows,
                                  Field field) {
    const Vec3 *u = snapshot->state->u;
    if (field == FIELD_MATERIAL_FRAME) {
        Mat3 *values = NEW(scratch, Mat3, rows->cell_count);
        for (Index k = 0; k < rows->cell_count; k++)
            values[k] = segment_frame(snapshot->model, rows->body, rows->cells[k], u);
        return values;
    }
    const Vec3 *gripped =
        field == FIELD_TWIST ? fastenings_gripped(scratch, snapshot->model->constraints, u) : NULL;
    double *values = NEW(scratch, double, rows->cell_count);
    for (Index k = 0; k < rows->cell_count; k++)
        values[k] = field == FIELD_TWIST
                        ? segment_twist(snapshot->model, rows->body, rows->cells[k], u, gripped)
                        : segment_tension(rows->body, rows->cells[k], u);
    return values;
}

// A vertex that is not tracked has the patch −1, and is its own guide.
static const void *tracking_values(Scope *scratch, const Snapshot *snapshot, const Rows *rows,
                                   Field field) {
    const Model *model = snapshot->model;
    Tracker *tracker = tracker_of(model, rows->body);
    const Index first = rows->body->first_node;
    int *patches = NEW(scratch, int, rows->vertex_count);
    Vec3 *guide = NEW(scratch, Vec3, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++) {
        patches[k] = -1;
        guide[k] = add(model->placed[first + k], snapshot->state->u[first + k]);
    }
    if (field == FIELD_GUIDE)
        guide_sample(tracker->guide, fmin(snapshot->state->time, rows->body->scene->track.until),
                     tracker->samples);
    for (Index m = 0; m < tracker->patchwork.selected.count; m++) {
        const Member *member = &tracker->patchwork.members[m];
        patches[member->node - first] = member->patch;
        guide[member->node - first] = add(model->placed[member->node], tracker->samples[m]);
    }
    return field == FIELD_GUIDE ? (const void *)guide : patches;
}

// A snapshot, with the tensors that only frames show once they are needed.
typedef struct {
    Scope *scope;
    const Snapshot *snapshot;
    const Mat3 *tensors[TENSORS];
} Showing;

static const Mat3 *tensor_at_nodes(Showing *showing, Tensor tensor) {
    const Snapshot *snapshot = showing->snapshot;
    if (!showing->tensors[tensor])
        showing->tensors[tensor] =
            model_tensor(showing->scope, snapshot->model, (Point){snapshot->state->u}, tensor)
                .of_node;
    return showing->tensors[tensor];
}

static const void *field_values(Scope *scratch, Showing *showing, const Rows *rows, Field field) {
    const Snapshot *snapshot = showing->snapshot;
    const Index first = rows->body->first_node;
    switch (field) {
    case FIELD_DISPLACEMENT:
        return snapshot->state->u + first;
    case FIELD_VELOCITY:
        return snapshot->state->v + first;
    case FIELD_CONTACT_FORCE:
        return snapshot->contact.force + first;
    case FIELD_STRESS:
        return snapshot->stress.of_node + first;
    case FIELD_STRAIN:
        return tensor_at_nodes(showing, TENSOR_STRAIN) + first;
    case FIELD_BENDING_MOMENT:
        return tensor_at_nodes(showing, TENSOR_MOMENT) + first;
    case FIELD_MATERIAL_FRAME:
    case FIELD_TWIST:
    case FIELD_TENSION:
        return segment_values(scratch, snapshot, rows, field);
    case FIELD_PATCH:
    case FIELD_GUIDE:
        return tracking_values(scratch, snapshot, rows, field);
    default:
        return derived_values(scratch, snapshot, rows, field);
    }
}

// Collective.
static const Vec3 *drawing_displacements(Scope *scratch, const Rows *rows, double time) {
    const Pose pose = obstacle_pose(rows->obstacle, time);
    const Vec3 *rest = rows->drawing.points;
    const Vec3 *shape =
        rows->obstacle->sequence ? sequence_points(rows->obstacle->sequence, time) : rest;
    Vec3 *u = NEW(scratch, Vec3, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++)
        u[k] = add(sub(shape[k], rest[k]), pose_displacement(&pose, shape[k]));
    return u;
}

static void write_grid(const Frames *frames, ParallelFile *file, Showing *showing, int g,
                       double time) {
    Scope *scratch = showing->scope;
    const Model *model = frames->model;
    const Grid *grid = &frames->grids[g];
    const Rows *rows = &frames->rows[g];
    const Vec3 *rest = rows->body ? model->placed + rows->body->first_node : rows->drawing.points;
    const Vec3 *u = rows->body ? field_values(scratch, showing, rows, FIELD_DISPLACEMENT)
                               : drawing_displacements(scratch, rows, time);
    Vec3 *positions = NEW(scratch, Vec3, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++)
        positions[k] = add(rest[k], u[k]);
    file_lasting_dataset(file, grid->name, "position", &rows->vertex_slab, VECTOR_ROW, positions);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const FieldFormat *format = grid->fields[field];
        if (!format || !(frames->fields & 1u << field))
            continue;
        if (field == FIELD_CELL_STRESS)
            file_lasting_dataset(file, grid->name, format->name, &rows->piece_slab, format->shape,
                                 showing->snapshot->stress.of_cell[rows->body - model->bodies]);
        else
            write_field(file, rows, format,
                        rows->body ? field_values(scratch, showing, rows, field) : u);
    }
}

static ParallelFile *begin_frame(Scope *scratch, const Frames *frames, int number,
                                 const Snapshot *snapshot, double obstacles_time) {
    const char *folder = path_in(scratch, frames->folder, FRAMES_FOLDER);
    ParallelFile *file =
        file_create(scratch, frames->model->team, numbered_file(scratch, folder, number));
    file_attribute(file, "time", snapshot->state->time);
    Showing showing = {scratch, snapshot};
    for (int g = 0; g < frames->grid_count; g++)
        write_grid(frames, file, &showing, g, obstacles_time);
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

static void write_phases(Scope *scratch, const Model *model, ParallelFile *file, const Rows *rows,
                         const Vec3 *about, const Vec3 *height) {
    const Index first = rows->body ? rows->body->first_node : 0;
    const Vec3 *still = rows->body ? NULL : drawing_displacements(scratch, rows, 0);
    for (int phase = 1; phase <= HALF_PERIOD; phase++) {
        const double share = cos(M_PI * phase / HALF_PERIOD);
        Vec3 *positions = NEW(scratch, Vec3, rows->vertex_count);
        for (Index k = 0, node = first; k < rows->vertex_count; k++, node++)
            positions[k] = still ? add(rows->drawing.points[k], still[k])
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
        write_phases(scratch, frames->model, file, &frames->rows[g], swing.about,
                     snapshot->state->u);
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
