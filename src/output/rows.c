#include "output/rows.h"

#include "contact/obstacles/drawing.h"

static Rows body_rows(Scope *scope, Scope *scratch, const Model *model, const Body *body) {
    const Piece *piece = &body->piece;
    Rows rows = {body->scene->name, body, body->end_node - body->first_node,
                 .cells = NEW(scope, Index, piece_cell_count(piece))};
    GlobalId *cell_ids = NEW(scratch, GlobalId, piece_cell_count(piece));
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        if (piece_cell_owner(piece, cell) == model->team->rank) {
            cell_ids[rows.cell_count] = piece->cell_id[cell];
            rows.cells[rows.cell_count++] = cell;
        }
    rows.vertex_slab = model->vertex_slabs[body - model->bodies];
    rows.cell_slab = slab_create(scope, model->team, piece->cell_total, cell_ids, rows.cell_count);
    rows.piece_slab = slab_picking(scope, &rows.cell_slab, rows.cells);
    return rows;
}

static Rows obstacle_rows(Scope *scope, const Team *team, const Obstacle *obstacle, Bounds bodies) {
    const Triangles drawing =
        team->rank == 0 ? obstacle_drawing(scope, obstacle, bodies) : (Triangles){0};
    Rows rows = {obstacle->scene->name, NULL,
                 drawing.point_count,   drawing.count,
                 .obstacle = obstacle,  .drawing = drawing};
    rows.vertex_slab = slab_of_first_rank(scope, team, rows.vertex_count);
    rows.cell_slab = slab_of_first_rank(scope, team, rows.cell_count);
    return rows;
}

const Rows *rows_create(Scope *scope, const Model *model, const Obstacle *obstacles) {
    const Scene *scene = model->scene;
    Rows *rows = NEW(scope, Rows, scene->body_count + scene->obstacle_count);
    Scope *scratch = scope_open(scope);
    Bounds bodies = empty_bounds();
    for (int b = 0; b < scene->body_count; b++) {
        rows[b] = body_rows(scope, scratch, model, &model->bodies[b]);
        bounds_include(&bodies, model->bodies[b].bounds.min);
        bounds_include(&bodies, model->bodies[b].bounds.max);
    }
    for (int o = 0; o < scene->obstacle_count; o++)
        rows[scene->body_count + o] = obstacle_rows(scope, model->team, &obstacles[o], bodies);
    scope_close(scratch);
    return rows;
}
