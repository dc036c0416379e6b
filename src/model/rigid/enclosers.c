// Which part of a rigid body a point is in, by winding numbers.
#include "model/rigid/rigid.h"

#include "geometry/box_tree.h"
#include "geometry/triangles.h"

#include <string.h>

static Vec3 vertex_position(const Body *body, const Vec3 *u, Index v) {
    return u ? add(body->piece.mesh.points[v], u[body->node[v]]) : body->piece.mesh.points[v];
}

static MovingBox *part_boxes(Scope *scope, const Model *model, const Body *body, const Vec3 *u) {
    const Piece *piece = &body->piece;
    Bounds *bounds = NEW(scope, Bounds, piece->component_total);
    for (Index p = 0; p < piece->component_total; p++)
        bounds[p] = empty_bounds();
    for (Index v = 0; v < piece->mesh.vertex_count; v++)
        bounds_include(&bounds[piece->component[v]], vertex_position(body, u, v));
    join_bounds(model->team, bounds, piece->component_total);
    MovingBox *boxes = NEW(scope, MovingBox, piece->component_total);
    for (Index p = 0; p < piece->component_total; p++)
        boxes[p].at[0] = boxes[p].at[1] = bounds[p];
    return boxes;
}

typedef struct {
    Scope *scope;
    Index point;
    const Index *exempt;
    Pairs pairs; // of a part, and a point in its box
} Suspects;

static void add_suspect(void *context, Index part) {
    Suspects *suspects = context;
    if (!suspects->exempt || suspects->exempt[suspects->point] != part)
        *APPEND(suspects->scope, suspects->pairs) = (Pair){part, suspects->point};
}

const Index *rigid_enclosers(Scope *scope, const Model *model, const Body *body, const Vec3 *u,
                             const Vec3 *points, const Index *exempt, Index count) {
    const Piece *piece = &body->piece;
    Index *enclosers = memset(NEW(scope, Index, count), -1, (size_t)count * sizeof(Index));
    Scope *scratch = scope_open(scope);
    const BoxTree *tree =
        tree_create(scratch, part_boxes(scratch, model, body, u), piece->component_total);
    Suspects suspects = {scratch, 0, exempt};
    for (; suspects.point < count; suspects.point++) {
        const Bounds spot = {points[suspects.point], points[suspects.point]};
        tree_visit(tree, &(MovingBox){{spot, spot}}, 0, add_suspect, &suspects);
    }
    const Buckets of_part = sort_into_buckets(scratch, suspects.pairs.items, suspects.pairs.count,
                                              piece->component_total);
    double *windings = NEW(scratch, double, suspects.pairs.count);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        const Index *c = piece_cell(piece, cell), part = piece->component[c[0]];
        if (piece_cell_owner(piece, cell) != model->team->rank)
            continue;
        const Vec3 corners[] = {vertex_position(body, u, c[0]), vertex_position(body, u, c[1]),
                                vertex_position(body, u, c[2])};
        for (Index k = of_part.first[part]; k < of_part.first[part + 1]; k++)
            windings[k] += triangle_winding(corners, points[of_part.values[k]]);
    }
    team_sum(model->team, windings, suspects.pairs.count);
    for (Index part = 0; part < piece->component_total; part++)
        for (Index k = of_part.first[part]; k < of_part.first[part + 1]; k++)
            if (windings[k] > 0.5)
                enclosers[of_part.values[k]] = part;
    scope_close(scratch);
    return enclosers;
}
