#include "model/selection.h"

#include "mesh/topology.h"
#include "model/rod/strands.h"

#include <stdlib.h>

typedef struct {
    Scope *scope, *scratch;
    const Model *model;
    const Body *body;
    const Selection *where;
    const char *owner;
    const Group *group; // if `where` names one
    bool *picked;       // for each vertex of the piece; by a group, for the owned ones at least
    Middles middles;    // of a quadratic body
} Selector;

static void pick_group(const Selector *selector) {
    const Mesh *mesh = &selector->body->piece.mesh;
    for (int d = 0; d < DIMENSIONS; d++)
        for (Index k = 0; k < selector->group->count[d]; k++) {
            Index nodes[CURVED_TET_NODES];
            mesh_cell_nodes(mesh, d, selector->group->cells[d][k], nodes);
            const bool has_middles =
                mesh_is_quadratic(mesh) && add_middles(&selector->middles, d, nodes);
            for (int n = 0; n < (has_middles ? curved_node_count(d) : d + 1); n++)
                selector->picked[nodes[n]] = true;
        }
}

static void pick_nearest(const Selector *selector) {
    const Piece *piece = &selector->body->piece;
    double least = INFINITY;
    GlobalId id = INT64_MAX;
    for (Index v = 0; v < piece->mesh.vertex_count; v++) {
        const double distance = norm(sub(piece->mesh.points[v], selector->where->point));
        if (distance < least) {
            least = distance;
            id = piece->vertex_id[v];
        }
    }
    const Team *team = selector->model->team;
    MPI_Bcast(&id, 1, MPI_INT64_T, team_least(team, least, id), team->comm);
    for (Index v = 0; v < piece->mesh.vertex_count; v++)
        selector->picked[v] = piece->vertex_id[v] == id;
}

// Where the piece ends before a strand does, no vertex is owned or beside one that is.
static void pick_ends(const Selector *selector) {
    const Body *body = selector->body;
    if (!body->strands)
        fail_input(selector->scope, selector->where->place,
                   "%s selects `ends`, which only a rod has; select by position or by group",
                   selector->owner);
    double open_strands = 0;
    for (Index s = 0; s < body->piece.component_total; s++)
        open_strands += !body->strands->items[s].is_closed;
    if (open_strands == 0)
        fail_input(selector->scope, selector->where->place,
                   "%s selects `ends`, but body '%s' is closed; select by position",
                   selector->owner, body->scene->name);
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Index *ends = piece_cell(&body->piece, cell);
        selector->picked[ends[0]] |=
            selector->where->ends != LAST_END && body->strands->before[cell] == NO_SEGMENT;
        selector->picked[ends[1]] |=
            selector->where->ends != FIRST_END && body->strands->after[cell] == NO_SEGMENT;
    }
}

// A box takes in what round-off has put just outside it.
double where_value(const Selection *where, Bounds bounds, Vec3 point) {
    if (where->kind != WHERE_BOX)
        return where->kind == WHERE_ALL ? 1 : expression_value(where->expression, point, 0);
    const Vec3 margin = scale(1e-9 * bounds_diagonal(bounds), vec3(1, 1, 1));
    return bounds_enclose((Bounds){sub(where->min, margin), add(where->max, margin)},
                          (Bounds){point, point});
}

static bool picks_point(const Selector *selector, Index vertex) {
    const Selection *where = selector->where;
    const Body *body = selector->body;
    const double value = where_value(where, body->bounds, body->piece.mesh.points[vertex]);
    if (isnan(value))
        complain(selector->scope, body->piece.vertex_id[vertex], where->place,
                 "the `where` of %s is not a number in %s", selector->owner,
                 model_spot(selector->model, body->node[vertex]).text);
    return value != 0;
}

static Selector start_selecting(Scope *scope, const Model *model, const Body *body,
                                const Selection *where, const char *owner) {
    const Mesh *mesh = &body->piece.mesh;
    Selector selector = {scope, scope_open(scope), model, body, where, owner};
    selector.picked = NEW(selector.scratch, bool, mesh->vertex_count);
    if (mesh_is_quadratic(mesh))
        selector.middles = mesh_middles(selector.scratch, mesh);
    if (where->kind == WHERE_GROUP) {
        selector.group = mesh_require_group(scope, mesh, where->group, where->place);
        pick_group(&selector);
    } else if (where->kind == WHERE_NEAR) {
        pick_nearest(&selector);
    } else if (where->kind == WHERE_ENDS) {
        pick_ends(&selector);
    } else {
        for (Index v = 0; v < mesh->vertex_count; v++)
            selector.picked[v] = picks_point(&selector, v);
        team_agree(model->team, scope);
    }
    return selector;
}

typedef struct {
    int dimension;
    LIST(Index) nodes;
} Gathered;

static Patch as_patch(const Selector *selector, Gathered gathered) {
    Patch patch = {gathered.dimension, 0, gathered.nodes.items,
                   gathered.dimension > POINTS && piece_is_quadratic(&selector->body->piece)};
    patch.count = gathered.nodes.count / patch_size(&patch);
    return patch;
}

// Keeps a simplex whose corners are all picked, if one of them is owned.
static void offer(const Selector *selector, const Index *corners, Gathered *gathered) {
    const Index *node = selector->body->node;
    bool touches_owned = false;
    for (int corner = 0; corner <= gathered->dimension; corner++) {
        if (!selector->picked[corners[corner]])
            return;
        touches_owned |= node[corners[corner]] < selector->model->layout->owned;
    }
    if (!touches_owned)
        return;
    Index vertices[CURVED_TET_NODES];
    for (int corner = 0; corner <= gathered->dimension; corner++)
        vertices[corner] = corners[corner];
    const Patch kind = as_patch(selector, (Gathered){gathered->dimension});
    if (kind.is_quadratic && !add_middles(&selector->middles, kind.dimension, vertices)) {
        complain(selector->scope, model_node_id(selector->model, node[corners[0]]),
                 selector->where->place,
                 "%s selects a %s of %s that is no side of a quadratic tet; select by position",
                 selector->owner, cell_name(kind.dimension),
                 model_spot(selector->model, node[corners[0]]).text);
        return;
    }
    for (int n = 0; n < patch_size(&kind); n++)
        *APPEND(selector->scope, gathered->nodes) = node[vertices[n]];
}

static bool is_empty(const Selector *selector, Patch patch) {
    if (patch.is_quadratic)
        team_agree(selector->model->team, selector->scope);
    return team_total(selector->model->team, patch.count) == 0;
}

static Patch picked_points(const Selector *selector) {
    Gathered gathered = {POINTS};
    for (Index v = 0; v < selector->body->piece.mesh.vertex_count; v++)
        offer(selector, &v, &gathered);
    const Patch points = as_patch(selector, gathered);
    if (!is_empty(selector, points))
        return points;
    const Bounds b = selector->body->bounds;
    const char *name = selector->body->scene->name;
    if (selector->group)
        fail_input(selector->scope, selector->where->place,
                   "%s selects nothing: group '%s' has no cell in body '%s'; select by position",
                   selector->owner, selector->group->name, name);
    fail_input(selector->scope, selector->where->place,
               "%s selects no vertex of body '%s', which reaches from (%g, %g, %g) to (%g, %g, %g)",
               selector->owner, name, b.min.x, b.min.y, b.min.z, b.max.x, b.max.y, b.max.z);
}

// The simplices of those cells alone that have enough picked corners to hold a picked one. They
// know their cells by the piece's numbers.
static Simplices simplices_nearby(const Selector *selector, int dimension) {
    const Piece *piece = &selector->body->piece;
    LIST(Index) cells = {0}, corners = {0};
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        int picked = 0;
        for (int corner = 0; corner <= piece->dimension; corner++)
            picked += selector->picked[piece_cell(piece, cell)[corner]];
        if (picked <= dimension)
            continue;
        *APPEND(selector->scratch, cells) = cell;
        for (int corner = 0; corner <= piece->dimension; corner++)
            *APPEND(selector->scratch, corners) = piece_cell(piece, cell)[corner];
    }
    if (cells.count == 0)
        return (Simplices){0};
    Mesh nearby = {.vertex_count = piece->mesh.vertex_count};
    nearby.cells[piece->dimension] = (Cells){cells.count, corners.items};
    const Simplices found = mesh_simplices(selector->scratch, &nearby, piece->dimension, dimension);
    for (Index k = 0; k < found.first_cell[found.count]; k++)
        found.cells[k] = cells.items[found.cells[k]];
    return found;
}

static Patch picked_simplices(const Selector *selector, int dimension) {
    const Piece *piece = &selector->body->piece;
    Gathered gathered = {dimension};
    if (selector->group) {
        for (Index k = 0; k < selector->group->count[dimension]; k++)
            offer(selector,
                  cell_corners(&piece->mesh, dimension, selector->group->cells[dimension][k]),
                  &gathered);
    } else if (dimension == piece->dimension) {
        for (Index cell = 0; cell < piece_cell_count(piece); cell++)
            offer(selector, piece_cell(piece, cell), &gathered);
    } else {
        const Simplices all = simplices_nearby(selector, dimension);
        for (Index s = 0; s < all.count; s++)
            offer(selector, all.corners + (dimension + 1) * s, &gathered);
    }
    return as_patch(selector, gathered);
}

typedef struct {
    Index sorted[3];
} FaceKey;

static FaceKey face_key(const Index *corners) {
    FaceKey key = {{corners[0], corners[1], corners[2]}};
    qsort(key.sorted, 3, sizeof(Index), compare_indices);
    return key;
}

static int compare_faces(const void *a, const void *b) {
    const FaceKey *left = a, *right = b;
    const int first = left->sorted[0] != right->sorted[0]   ? 0
                      : left->sorted[1] != right->sorted[1] ? 1
                                                            : 2;
    return compare_indices(&left->sorted[first], &right->sorted[first]);
}

// The faces of a solid's skin that are picked: by a group, those that are in it or on its tets.
static Patch picked_skin(const Selector *selector) {
    const Mesh *mesh = &selector->body->piece.mesh;
    const Group *group = selector->group;
    const size_t listed = group ? (size_t)group->count[TRIANGLES] : 0;
    FaceKey *keys = NEW(selector->scratch, FaceKey, listed);
    for (size_t k = 0; k < listed; k++)
        keys[k] = face_key(cell_corners(mesh, TRIANGLES, group->cells[TRIANGLES][k]));
    qsort(keys, listed, sizeof(FaceKey), compare_faces);

    const Simplices faces = simplices_nearby(selector, TRIANGLES);
    Gathered gathered = {TRIANGLES};
    for (Index f = 0; f < faces.count; f++) {
        if (simplex_cell_count(&faces, f) > 1)
            continue;
        const FaceKey key = face_key(faces.corners + 3 * f);
        if (!group || bsearch(&key, keys, listed, sizeof key, compare_faces) ||
            bsearch(&faces.cells[faces.first_cell[f]], group->cells[TETS],
                    (size_t)group->count[TETS], sizeof(Index), compare_indices))
            offer(selector, faces.corners + 3 * f, &gathered);
    }
    return as_patch(selector, gathered);
}

static Patch picked_surface(const Selector *selector, PatchKind kind) {
    const bool solid = selector->body->piece.dimension == TETS;
    Patch patch = {TRIANGLES};
    if (!solid || (selector->group && kind == SURFACE))
        patch = picked_simplices(selector, TRIANGLES);
    if (solid && is_empty(selector, patch))
        patch = picked_skin(selector);
    if (is_empty(selector, patch))
        fail_input(selector->scope, selector->where->place,
                   "%s selects no whole triangle on the surface of body '%s'; %s", selector->owner,
                   selector->body->scene->name,
                   selector->group ? "only a `traction` or a `force` can act inside a solid"
                                   : "widen the selection, or apply a `force`");
    return patch;
}

Patch select_nodes(Scope *scope, const Model *model, const Body *body, const Selection *where,
                   const char *owner) {
    const Selector selector = start_selecting(scope, model, body, where, owner);
    const Patch points = picked_points(&selector);
    scope_close(selector.scratch);
    return points;
}

Patch select_patch(Scope *scope, const Model *model, const Body *body, const Selection *where,
                   PatchKind kind, const char *owner) {
    const Selector selector = start_selecting(scope, model, body, where, owner);
    Patch patch = picked_points(&selector);
    if (kind != ANY_SIMPLICES)
        patch = picked_surface(&selector, kind);
    for (int d = where->kind == WHERE_ENDS ? POINTS : body->piece.dimension;
         d > POINTS && patch.dimension == POINTS; d--) {
        const Patch simplices = picked_simplices(&selector, d);
        if (!is_empty(&selector, simplices))
            patch = simplices;
    }
    scope_close(selector.scratch);
    return patch;
}

const int *mark_selected(Scope *scope, const Model *model, const Patch *points) {
    int *is_selected = NEW(scope, int, model->layout->count);
    for (Index k = 0; k < points->count; k++)
        is_selected[points->nodes[k]] = true;
    halo_share(&model->layout->halo, sizeof(int), is_selected);
    return is_selected;
}
