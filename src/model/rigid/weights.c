// The masses and moments of the parts of rigid and reduced bodies.
#include "model/rigid/rigid.h"

#include "physics/rigid/rigid.h"

// Each part's moments are taken about a vertex of its own, so that a far copy keeps its digits. The
// rank that owns that vertex gets its masses.
typedef struct {
    Vec3 origin;
    double rank;
} Root;

static const Root *find_roots(Scope *scope, const Team *team, const Piece *piece) {
    const Index count = piece->component_total;
    double *lowest = NEW(scope, double, count);
    for (Index v = 0; v < piece->mesh.vertex_count; v++)
        lowest[piece->component[v]] =
            fmax(lowest[piece->component[v]], (double)(piece->vertex_total - piece->vertex_id[v]));
    team_max(team, lowest, count);
    Root *roots = NEW(scope, Root, count);
    for (Index v = 0; v < piece->mesh.vertex_count; v++)
        if (piece->owner[v] == team->rank &&
            (double)(piece->vertex_total - piece->vertex_id[v]) == lowest[piece->component[v]])
            roots[piece->component[v]] = (Root){piece->mesh.points[v], team->rank};
    TEAM_SUM(team, roots, count);
    return roots;
}

static const Moments *sum_moments(Scope *scope, const Team *team, const Piece *piece,
                                  const Root *roots) {
    Moments *moments = NEW(scope, Moments, piece->component_total);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        const Index *c = piece_cell(piece, cell), part = piece->component[c[0]];
        Vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = sub(piece->mesh.points[c[k]], roots[part].origin);
        if (piece_cell_owner(piece, cell) == team->rank)
            moments_add(&moments[part], corners);
    }
    TEAM_SUM(team, moments, piece->component_total);
    return moments;
}

// The same with masses for volumes, from the weights of the nodes.
static const Moments *weigh_nodes(Scope *scope, const Team *team, const Body *body,
                                  const Root *roots) {
    const Piece *piece = &body->piece;
    Moments *moments = NEW(scope, Moments, piece->component_total);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++) {
        if (piece_cell_owner(piece, cell) != team->rank)
            continue;
        const Index part = piece->component[piece_cell(piece, cell)[0]];
        Vec3 points[CURVED_TET_NODES];
        double weights[CURVED_TET_NODES];
        body_cell_weights(body, cell, weights);
        for (int n = mesh_cell_points(&piece->mesh, TETS, cell, points) - 1; n >= 0; n--) {
            const Vec3 arm = sub(points[n], roots[part].origin), moment = scale(weights[n], arm);
            moments[part] =
                (Moments){moments[part].volume + weights[n], add(moments[part].first, moment),
                          add_outer(moments[part].second, moment, arm)};
        }
    }
    TEAM_SUM(team, moments, piece->component_total);
    return moments;
}

static NodeSet list_packs(Scope *scope, const Body *body, int rank) {
    const Index total = (MASSES + body_modal_nodes(body)) * body->piece.component_total;
    GlobalId *ids = NEW(scope, GlobalId, total);
    int *owners = NEW(scope, int, total);
    Index count = 0;
    for (Index id = 0; id < total; id++)
        if (body->parts[part_of_pack(body, id)].home.rank == rank) {
            ids[count] = id;
            owners[count++] = rank;
        }
    return (NodeSet){count, total, NULL, ids, owners, ids};
}

static void weigh_reduced(Scope *scope, const Team *team, Body *body) {
    Scope *scratch = scope_open(scope);
    const Root *roots = find_roots(scratch, team, &body->piece);
    const Moments *moments = weigh_nodes(scratch, team, body, roots);
    body->parts = NEW(scope, RigidPart, body->piece.component_total);
    for (Index p = 0; p < body->piece.component_total; p++)
        body->parts[p] = (RigidPart){rigid_shape(moments[p], roots[p].origin), moments[p].volume,
                                     .home.rank = (int)roots[p].rank};
    scope_close(scratch);
}

static void weigh_rigid(Scope *scope, const Team *team, Body *body) {
    Piece *piece = &body->piece;
    const Index count = source_copy_count(&body->scene->mesh);
    for (Index v = 0; v < piece->mesh.vertex_count; v++)
        piece->component[v] /= piece->component_total / count;
    piece->component_total = count;
    Scope *scratch = scope_open(scope);
    const Root *roots = find_roots(scratch, team, piece);
    const Moments *moments = sum_moments(scratch, team, piece, roots);
    const double density = body->scene->material.parameters[RIGID_DENSITY];
    body->parts = NEW(scope, RigidPart, count);
    body->size = 0;
    for (Index p = 0; p < count; p++) {
        const RigidShape shape = rigid_shape(moments[p], roots[p].origin);
        if (!(moments[p].volume > 0 &&
              quartet_dot(&shape.arms, &shape.arms) * quartet_dot(&shape.duals, &shape.duals) <
                  1e12))
            fail_input(scope, body->scene->mesh.place,
                       "the mesh of rigid body '%s' encloses next to no volume; give it a "
                       "thickness, and see that it does not cross itself",
                       body->scene->name);
        body->parts[p] =
            (RigidPart){shape, density * moments[p].volume, .home.rank = (int)roots[p].rank};
        body->size += moments[p].volume;
    }
    body->mass = density * body->size;
    scope_close(scratch);
}

void rigid_weigh(Scope *scope, const Team *team, Body *body) {
    (is_reduced(body) ? weigh_reduced : weigh_rigid)(scope, team, body);
    body->packs.set = list_packs(scope, body, team->rank);
}
