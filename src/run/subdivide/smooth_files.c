#include "run/subdivide/smooth_files.h"

#include "io/parallel_file.h"
#include "output/folder.h"
#include "output/series.h"

// Tensors would make a frame five times as large, and a vertex's force means nothing on finer ones.
static const FieldSet KEPT_FIELDS = 1u << FIELD_DISPLACEMENT | 1u << FIELD_VELOCITY |
                                    1u << FIELD_VON_MISES | 1u << FIELD_MATERIAL_FRAME |
                                    1u << FIELD_TWIST | 1u << FIELD_TENSION;

static Grid grid_of(const Smoother *smoother, int number, const Mesh *mesh) {
    const Scene *scene = smoother->scene;
    const int dimension = mesh_dimension(mesh);
    const int corners =
        dimension + 1 + (mesh->cells[dimension].mid_edges ? mid_edge_count(dimension) : 0);
    Grid grid = {collider_name(scene, number), corners, mesh->vertex_count,
                 mesh->cells[dimension].count};
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (KEPT_FIELDS & 1u << field &&
            (number < scene->body_count ? scene_body_has_field(&scene->bodies[number], field)
                                        : field == FIELD_DISPLACEMENT))
            grid.fields[field] = field_format(field);
    return grid;
}

static Index row_count(const Grid *grid, const FieldFormat *format) {
    return (Index)(format->on_cells ? grid->cell_total : grid->vertex_total);
}

static void write_rows(Scope *scope, ParallelFile *file, const Grid *grid, FieldFormat format,
                       const void *rows) {
    const Index count = row_count(grid, &format);
    file_values(file,
                (Dataset){path_in(scope, grid->name, format.name), format.shape, count, 0, count},
                rows);
}

static void write_actor(Scope *scope, const Smoother *smoother, int number, const Vec3 *positions,
                        const StoredFile *from, ParallelFile *file) {
    const Actor *actor = &smoother->actors[number];
    const Mesh *mesh = smooth_mesh(smoother, actor);
    const Grid coarse = grid_of(smoother, number, &actor->mesh),
               fine = grid_of(smoother, number, mesh);
    write_rows(scope, file, &fine, (FieldFormat){"position", false, VECTOR_ROW}, positions);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const FieldFormat *format = coarse.fields[field];
        if (!format || !stored_has(from, path_in(scope, actor->name, format->name)))
            continue;
        double *values = run_rows(scope, from, actor->name, format->name,
                                  row_count(&coarse, format), format->shape);
        if (actor->levels)
            values = smooth_values(scope, smoother, actor, (int)fmax(format->shape.extents[0], 1),
                                   values);
        for (Index v = 0; actor->levels && field == FIELD_DISPLACEMENT && v < mesh->vertex_count;
             v++)
            ((Vec3 *)values)[v] = sub(positions[v], mesh->points[v]);
        write_rows(scope, file, &fine, *format, values);
    }
}

Index smooth_frame_write(Scope *scope, const Smoother *smoother, const char *from, const char *to) {
    Scope *scratch = scope_open(scope);
    const StoredFile *frame = stored_open(scratch, from);
    const double time = stored_attribute(frame, "time");
    Vec3 **positions = NEW(scratch, Vec3 *, smoother->actor_count);
    for (int a = 0; a < smoother->actor_count; a++)
        positions[a] = run_positions(scratch, frame, smoother->actors[a].name,
                                     smoother->actors[a].mesh.vertex_count);
    const Index short_count = smooth_positions(scratch, smoother, time, positions);
    ParallelFile *file = file_create(scratch, smoother->team, to);
    file_attribute(file, "time", time);
    for (int a = 0; a < smoother->actor_count; a++)
        write_actor(scratch, smoother, a, positions[a], frame, file);
    file_commit(file);
    scope_close(scratch);
    return short_count;
}

static void write_shell_mesh(Scope *scope, const Smoother *smoother, const Actor *shell,
                             const Grid *grid, const StoredFile *from, ParallelFile *file) {
    const Mesh *mesh = smooth_mesh(smoother, shell);
    const Index count = mesh->cells[TRIANGLES].count;
    const int *parents = run_rows(scope, from, shell->name, "region",
                                  shell->mesh.cells[TRIANGLES].count, (RowShape){NUMBER_INT32});
    int *regions = NEW(scope, int, count);
    GlobalId *cells = NEW(scope, GlobalId, 3 * count);
    double *uv = NEW(scope, double, mesh->uv ? 6 * count : 0);
    for (Index corner = 0; corner < 3 * count; corner++) {
        regions[corner / 3] = parents[corner / 3 >> 2 * smoother->levels];
        cells[corner] = mesh->cells[TRIANGLES].corners[corner];
        if (mesh->uv) {
            uv[2 * corner] = mesh->uv[corner / 3].u[corner % 3];
            uv[2 * corner + 1] = mesh->uv[corner / 3].v[corner % 3];
        }
    }
    write_rows(scope, file, grid, (FieldFormat){"points", false, VECTOR_ROW}, mesh->points);
    write_rows(scope, file, grid, (FieldFormat){"input_id", false, {NUMBER_INT64}}, mesh->input_id);
    write_rows(scope, file, grid, (FieldFormat){"cells", true, {NUMBER_INT64, {3}}}, cells);
    write_rows(scope, file, grid, (FieldFormat){"region", true, {NUMBER_INT32}}, regions);
    if (mesh->uv)
        write_rows(scope, file, grid, (FieldFormat){"uv", true, {NUMBER_DOUBLE, {3, 2}}}, uv);
}

static void write_mesh(Scope *scope, const Smoother *smoother, const Grid *grids,
                       const StoredRun *run, const char *folder) {
    const StoredFile *from = stored_open(scope, path_in(scope, run->folder, MESH_H5_FILE));
    ParallelFile *file = file_create(scope, smoother->team, path_in(scope, folder, MESH_H5_FILE));
    for (int a = 0; a < smoother->actor_count; a++)
        if (smoother->actors[a].levels)
            write_shell_mesh(scope, smoother, &smoother->actors[a], &grids[a], from, file);
        else
            file_copy_group(file, from, grids[a].name);
    file_commit(file);
}

static void write_blanks(Scope *scope, const Smoother *smoother, const Grid *grids, FieldSet fields,
                         const char *folder) {
    const Blanks blanks = list_blanks(scope, grids, smoother->actor_count, fields);
    if (blanks.count == 0)
        return;
    ParallelFile *file = file_create(scope, smoother->team, path_in(scope, folder, BLANKS_FILE));
    for (const Blank *blank = blanks.items; blank < blanks.items + blanks.count; blank++)
        write_rows(scope, file, &grids[blank->grid], *blank->format,
                   scope_allocate(scope, (size_t)row_count(&grids[blank->grid], blank->format),
                                  row_size(blank->format->shape)));
    file_commit(file);
}

void smooth_folder_finish(Scope *scope, const Smoother *smoother, const StoredRun *run,
                          const char *folder) {
    Scope *scratch = scope_open(scope);
    Grid *grids = NEW(scratch, Grid, smoother->actor_count);
    for (int a = 0; a < smoother->actor_count; a++)
        grids[a] = grid_of(smoother, a, smooth_mesh(smoother, &smoother->actors[a]));
    write_mesh(scratch, smoother, grids, run, folder);
    Series *series = series_create(scratch, folder, grids, smoother->actor_count);
    write_blanks(scratch, smoother, grids, series_recall(series, run->frames.count), folder);
    series_publish(series, true);
    folder_copy_records(scratch, run->folder, folder);
    scope_close(scratch);
}
