#include "output/arrays.h"

#include "model/rod/strands.h"

// Region 1 is what `where` leaves out.
static Arrays obstacle_arrays(Scope *scope, const Rows *rows) {
    Arrays arrays = {0};
    const Obstacle *obstacle = rows->obstacle;
    GlobalId *cells = NEW(scope, GlobalId, 3 * rows->cell_count);
    int *regions = NEW(scope, int, rows->cell_count);
    for (Index k = 0; k < 3 * rows->cell_count; k++)
        cells[k] = rows->drawing.corners[k];
    for (Index t = 0; obstacle->collides && t < rows->cell_count; t++)
        regions[t] = !obstacle->collides[t];
    *APPEND(scope, arrays) =
        (Array){"points", &rows->vertex_slab, VECTOR_ROW, rows->drawing.points};
    *APPEND(scope, arrays) = (Array){"cells", &rows->cell_slab, {NUMBER_INT64, {3}}, cells};
    *APPEND(scope, arrays) = (Array){"region", &rows->cell_slab, {NUMBER_INT32}, regions};
    return arrays;
}

// A round segment has no `section`.
static Arrays with_sections(Scope *scope, const Model *model, const Rows *rows, Arrays arrays) {
    double(*sides)[2] = scope_allocate(scope, (size_t)rows->cell_count, sizeof *sides);
    for (Index k = 0; k < rows->cell_count; k++) {
        const Section section = segment_section(rows->body, rows->cells[k]);
        sides[k][0] = section.is_round ? 0 : section.width;
        sides[k][1] = section.is_round ? 0 : section.height;
    }
    *APPEND(scope, arrays) = (Array){
        "radius", &rows->vertex_slab, {NUMBER_DOUBLE}, model->reach + rows->body->first_node};
    *APPEND(scope, arrays) = (Array){"section", &rows->cell_slab, {NUMBER_DOUBLE, {2}}, sides};
    return arrays;
}

static Arrays body_arrays(Scope *scope, const Model *model, const Rows *rows) {
    Arrays arrays = {0};
    const Body *body = rows->body;
    const Piece *piece = &body->piece;
    const int corners = piece_nodes_per_cell(piece);
    GlobalId *input_ids = NEW(scope, GlobalId, rows->vertex_count);
    for (Index k = 0; k < rows->vertex_count; k++)
        input_ids[k] = piece->mesh.input_id[model->vertex_of[body->first_node + k]];
    GlobalId *cells = NEW(scope, GlobalId, corners * rows->cell_count);
    double(*uv)[3][2] =
        scope_allocate(scope, piece->mesh.uv ? (size_t)rows->cell_count : 0, sizeof *uv);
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
    *APPEND(scope, arrays) =
        (Array){"points", &rows->vertex_slab, VECTOR_ROW, model->placed + body->first_node};
    *APPEND(scope, arrays) = (Array){"input_id", &rows->vertex_slab, {NUMBER_INT64}, input_ids};
    *APPEND(scope, arrays) = (Array){"cells", &rows->cell_slab, {NUMBER_INT64, {corners}}, cells};
    *APPEND(scope, arrays) = (Array){"region", &rows->piece_slab, {NUMBER_INT32}, body->region};
    if (piece->mesh.uv)
        *APPEND(scope, arrays) = (Array){"uv", &rows->cell_slab, {NUMBER_DOUBLE, {3, 2}}, uv};
    return body->strands ? with_sections(scope, model, rows, arrays) : arrays;
}

Arrays mesh_arrays(Scope *scope, const Model *model, const Rows *rows) {
    return rows->body ? body_arrays(scope, model, rows) : obstacle_arrays(scope, rows);
}
