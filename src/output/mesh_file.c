#include "output/mesh_file.h"

#include "model/strands.h"

// Region 1 is what `where` leaves out.
static void write_obstacle_mesh(Scope *scratch, ParallelFile *file, const Rows *rows) {
    const Obstacle *obstacle = rows->obstacle;
    GlobalId *cells = NEW(scratch, GlobalId, 3 * rows->cell_count);
    int *regions = NEW(scratch, int, rows->cell_count);
    for (Index k = 0; k < 3 * rows->cell_count; k++)
        cells[k] = rows->drawing.corners[k];
    for (Index t = 0; obstacle->collides && t < rows->cell_count; t++)
        regions[t] = !obstacle->collides[t];
    const char *name = rows->name;
    file_lasting_dataset(file, name, "points", &rows->vertex_slab, VECTOR_ROW,
                         rows->drawing.points);
    file_lasting_dataset(file, name, "cells", &rows->cell_slab, (RowShape){NUMBER_INT64, {3}},
                         cells);
    file_lasting_dataset(file, name, "region", &rows->cell_slab, (RowShape){NUMBER_INT32}, regions);
    file_label(file, name, "obstacle", obstacle_kind_names[obstacle->scene->kind]);
    file_label(file, name, "free_side", obstacle->scene->inside ? "inside" : "outside");
}

// A round segment has no `section`.
static void write_sections(Scope *scratch, ParallelFile *file, const Model *model,
                           const Rows *rows) {
    double(*sides)[2] = scope_allocate(scratch, (size_t)rows->cell_count, sizeof *sides);
    for (Index k = 0; k < rows->cell_count; k++) {
        const Section section = segment_section(rows->body, rows->cells[k]);
        sides[k][0] = section.is_round ? 0 : section.width;
        sides[k][1] = section.is_round ? 0 : section.height;
    }
    file_lasting_dataset(file, rows->name, "radius", &rows->vertex_slab, (RowShape){NUMBER_DOUBLE},
                         model->reach + rows->body->first_node);
    file_lasting_dataset(file, rows->name, "section", &rows->cell_slab,
                         (RowShape){NUMBER_DOUBLE, {2}}, sides);
}

static void write_body_mesh(Scope *scratch, ParallelFile *file, const Model *model,
                            const Rows *rows) {
    const Body *body = rows->body;
    const Piece *piece = &body->piece;
    const int corners = piece_nodes_per_cell(piece);
    GlobalId *input_ids = NEW(scratch, GlobalId, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++)
        input_ids[k] = piece->mesh.input_id[model->vertex_of[body->first_node + k]];
    GlobalId *cells = NEW(scratch, GlobalId, corners * rows->cell_count);
    double(*uv)[3][2] =
        scope_allocate(scratch, piece->mesh.uv ? (size_t)rows->cell_count : 0, sizeof *uv);
    for (Index k = 0; k < rows->cell_count; k++) {
        const Index cell = rows->cells[k];
        Index vertices[CURVED_TET_NODES];
        piece_cell_nodes(piece, cell, vertices);
        for (int corner = 0; corner < corners; corner++)
            cells[corners * k + corner] = piece->vertex_id[vertices[corner]];
        for (int corner = 0; corner < 3 && piece->mesh.uv; corner++) {
            uv[k][corner][0] = piece->mesh.uv[cell].u[corner];
            uv[k][corner][1] = piece->mesh.uv[cell].v[corner];
        }
    }
    const char *name = rows->name;
    file_lasting_dataset(file, name, "points", &rows->vertex_slab, VECTOR_ROW,
                         model->placed + body->first_node);
    file_lasting_dataset(file, name, "input_id", &rows->vertex_slab, (RowShape){NUMBER_INT64},
                         input_ids);
    file_lasting_dataset(file, name, "cells", &rows->cell_slab, (RowShape){NUMBER_INT64, {corners}},
                         cells);
    file_lasting_dataset(file, name, "region", &rows->piece_slab, (RowShape){NUMBER_INT32},
                         body->region);
    if (piece->mesh.uv)
        file_lasting_dataset(file, name, "uv", &rows->cell_slab, (RowShape){NUMBER_DOUBLE, {3, 2}},
                             uv);
    if (body->strands)
        write_sections(scratch, file, model, rows);
}

void mesh_file_write(Scope *scope, const Model *model, const Rows *rows, Fingerprints prints,
                     const char *path) {
    Scope *scratch = scope_open(scope);
    ParallelFile *file = file_create(scratch, model->team, path);
    fingerprints_write(prints, file);
    for (int g = 0; g < model->scene->body_count + model->scene->obstacle_count; g++)
        if (rows[g].body)
            write_body_mesh(scratch, file, model, &rows[g]);
        else
            write_obstacle_mesh(scratch, file, &rows[g]);
    file_commit(file);
    scope_close(scratch);
}
