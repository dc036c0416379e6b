#include "io/stored_run.h"

#include "base/spelling.h"
#include "mesh/curved.h"

#include <string.h>

// Only bodies have `input_id`.
static Names list_bodies(Scope *scope, const char *mesh) {
    Scope *scratch = scope_open(scope);
    const StoredFile *file = stored_open(scratch, mesh);
    Names bodies = {0};
    for (Index n = 0, count = stored_member_count(file); n < count; n++) {
        const char *name = stored_member(scope, file, n);
        if (stored_has(file, path_in(scratch, name, "input_id")))
            *APPEND(scope, bodies) = name;
    }
    scope_close(scratch);
    return bodies;
}

StoredRun run_open(Scope *scope, const char *folder, Place mention) {
    const char *mesh = path_in(scope, folder, MESH_H5_FILE);
    const char *frames = path_in(scope, folder, FRAMES_FOLDER);
    if (!is_folder(folder))
        fail_input(scope, mention, "there is no folder %s; name the results of `pliant run`",
                   folder);
    if (!file_exists(mesh))
        fail_input(scope, mention, "%s has no " MESH_H5_FILE "; name the results of `pliant run`",
                   folder);
    StoredRun run = {folder, list_bodies(scope, mesh)};
    const Numbers numbers = list_numbered(scope, frames);
    for (Index n = 0; n < numbers.count || n == 0; n++) {
        const char *path = *APPEND(scope, run.frames) = numbered_file(scope, frames, n);
        if (n == numbers.count || numbers.items[n] != n)
            fail_input(scope, mention,
                       "the frame %s is missing; put it back, or run that scene again", path);
    }
    return run;
}

const char *run_choose_body(Scope *scope, const StoredRun *run, const char *named,
                            const char *likely, Place mention) {
    const Names bodies = run->bodies;
    const char *wanted = named ? named : likely;
    for (Index b = 0; b < bodies.count; b++)
        if (strcmp(bodies.items[b], wanted) == 0)
            return bodies.items[b];
    if (named || bodies.count != 1)
        fail_input(scope, mention, "the run in %s has no body '%s'%s; %s", run->folder,
                   excerpt(scope, wanted), named ? "" : ", so `body` must name one",
                   suggest(scope, wanted, bodies.items, bodies.count));
    return bodies.items[0];
}

static Extents extents_of(Scope *scope, const StoredFile *file, const char *group,
                          const char *name) {
    const char *dataset = path_in(scope, group, name);
    if (!stored_has(file, dataset))
        fail_input(scope, (Place){stored_path(file)}, "it has no /%s; is it of another run?",
                   dataset);
    const Extents extents = stored_extents(file, dataset);
    if (extents.count > INT32_MAX)
        fail_input(scope, (Place){stored_path(file)},
                   "/%s has %.3g numbers, past the limit of %d that one rank reads", dataset,
                   extents.count, INT32_MAX);
    return extents;
}

void *run_rows(Scope *scope, const StoredFile *file, const char *group, const char *name,
               Index count, RowShape shape) {
    const Extents extents = extents_of(scope, file, group, name);
    const double width = fmax(shape.extents[0], 1) * fmax(shape.extents[1], 1);
    if (extents.at[0] != count || extents.count != count * width)
        fail_input(scope, (Place){stored_path(file)},
                   "/%s/%s has %.0f rows of %.0f numbers, but the run's mesh calls for %d of %.0f; "
                   "is it of another run?",
                   group, name, extents.at[0], extents.count / fmax(extents.at[0], 1), count,
                   width);
    void *rows = scope_allocate(scope, (size_t)count, row_size(shape));
    stored_read_whole(file, path_in(scope, group, name), shape.type, rows);
    return rows;
}

static Vec3 *read_points(Scope *scope, const StoredFile *file, const char *group, const char *name,
                         Index count) {
    Vec3 *points = run_rows(scope, file, group, name, count, VECTOR_ROW);
    for (Index v = 0; v < count; v++)
        if (!(norm(points[v]) <= LIMIT_COORDINATE))
            fail_input(scope, (Place){stored_path(file)},
                       "row %d of /%s/%s is not finite, or past the limit of %g", v, group, name,
                       LIMIT_COORDINATE);
    return points;
}

Vec3 *run_positions(Scope *scope, const StoredFile *frame, const char *group, Index count) {
    return read_points(scope, frame, group, "position", count);
}

static void read_cells(Scope *scope, const StoredFile *file, const char *name, Mesh *mesh) {
    const Extents extents = extents_of(scope, file, name, "cells");
    const Index count = (Index)extents.at[0];
    const int nodes = (int)extents.at[1], corners = nodes == CURVED_TET_NODES ? TETS + 1 : nodes;
    if (count == 0 || corners < SEGMENTS + 1 || corners > TETS + 1)
        fail_input(scope, (Place){mesh->source}, "/%s/cells holds no cells that Pliant knows",
                   name);
    const Index *rows =
        run_rows(scope, file, name, "cells", count, (RowShape){NUMBER_INT32, {nodes}});
    Cells *cells = &mesh->cells[corners - 1];
    *cells = (Cells){count, NEW(scope, Index, corners * count),
                     nodes > corners ? NEW(scope, Index, (nodes - corners) * count) : NULL};
    for (Index cell = 0; cell < count; cell++)
        for (int n = 0; n < nodes; n++) {
            const Index vertex = rows[nodes * cell + n];
            if (vertex < 0 || vertex >= mesh->vertex_count)
                fail_input(scope, (Place){mesh->source},
                           "row %d of /%s/cells names a vertex that is not there", cell, name);
            if (n < corners)
                cells->corners[corners * cell + n] = vertex;
            else
                cells->mid_edges[(nodes - corners) * cell + n - corners] = vertex;
        }
}

Mesh run_mesh(Scope *scope, const StoredRun *run, const char *name) {
    Mesh mesh = {path_in(scope, run->folder, MESH_H5_FILE)};
    Scope *reading = scope_open(scope);
    const StoredFile *file = stored_open(reading, mesh.source);
    mesh.vertex_count = (Index)extents_of(scope, file, name, "points").at[0];
    mesh.points = read_points(scope, file, name, "points", mesh.vertex_count);
    read_cells(scope, file, name, &mesh);
    scope_close(reading);
    return mesh;
}
