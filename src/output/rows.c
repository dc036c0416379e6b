#include "output/rows.h"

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
    return rows;
}

// A plane is drawn as a square under the bodies, twice as wide as they are.
static Rows plane_rows(Scope *scope, const Model *model, const SceneObstacle *plane) {
    Bounds bounds = empty_bounds();
    for (int b = 0; b < model->scene->body_count; b++) {
        bounds_include(&bounds, model->bodies[b].bounds.min);
        bounds_include(&bounds, model->bodies[b].bounds.max);
    }
    const Vec3 n = plane->normal, middle = scale(0.5, add(bounds.min, bounds.max));
    const Vec3 center = add_scaled(middle, dot(n, sub(plane->point, middle)), n);
    const Vec3 across =
        scale(bounds_diagonal(bounds), normalized(cross(n, unit_axis(fabs(n.x) > 0.9))));
    const Vec3 along = cross(n, across);
    const bool writes = model->team->rank == 0;
    Rows rows = {plane->name, NULL, 4 * writes, 2 * writes};
    for (int k = 0; k < 4; k++)
        rows.corners[k] =
            add_scaled(add_scaled(center, k & 1 ? 1 : -1, across), k & 2 ? 1 : -1, along);
    static const GlobalId ids[] = {0, 1, 2, 3};
    rows.vertex_slab = slab_create(scope, model->team, 4, ids, rows.vertex_count);
    rows.cell_slab = slab_create(scope, model->team, 2, ids, rows.cell_count);
    return rows;
}

const Rows *rows_create(Scope *scope, const Model *model) {
    const Scene *scene = model->scene;
    Rows *rows = NEW(scope, Rows, scene->body_count + scene->obstacle_count);
    Scope *scratch = scope_open(scope);
    for (int b = 0; b < scene->body_count; b++)
        rows[b] = body_rows(scope, scratch, model, &model->bodies[b]);
    for (int o = 0; o < scene->obstacle_count; o++)
        rows[scene->body_count + o] = plane_rows(scope, model, &scene->obstacles[o]);
    scope_close(scratch);
    return rows;
}
