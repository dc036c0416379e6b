#include "model/rigid.h"

#include "geometry/box_tree.h"
#include "geometry/triangles.h"
#include "physics/rigid/rigid.h"

#include <string.h>

// Of a part's mass, at each vertex: enough to divide by, and nothing in any sum.
static const double TOKEN_SHARE = 1e-30;

// A part is stiff in contact as if it vibrated so many times faster than it falls or flies its own
// length.
static const double HASTE = 100;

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
    team_sum(team, (double *)roots, count * (int)(sizeof(Root) / sizeof(double)));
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
    team_sum(team, (double *)moments,
             piece->component_total * (int)(sizeof(Moments) / sizeof(double)));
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
    team_sum(team, (double *)moments,
             piece->component_total * (int)(sizeof(Moments) / sizeof(double)));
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

// Of anything in the scene at the start, or of a fall by `length`.
static double typical_speed(const Model *model, Vec3 position, double length) {
    const Scene *scene = model->scene;
    double speed =
        sqrt(length * fmax(norm(vector_value(&scene->gravity, position, 0)),
                           norm(vector_value(&scene->gravity, position, scene->stages[0].end))));
    for (const Body *body = model->bodies; body < model->bodies + scene->body_count; body++) {
        const SceneInitial *initial = &body->scene->initial;
        speed = fmax(speed, norm(vector_value(&initial->velocity, body->bounds.min, 0)));
        speed = fmax(speed, norm(vector_value(&initial->velocity, body->bounds.max, 0)));
        speed = fmax(speed, norm(initial->angular_velocity) * bounds_diagonal(body->bounds));
    }
    return speed > 0 && isfinite(speed) ? speed : 10 * length / scene->stages[0].end;
}

static void place_nodes(Model *model, const Body *body) {
    const double length = cbrt(body->size / body->piece.component_total);
    const double frequency = HASTE * typical_speed(model, body->bounds.min, length) / length;
    for (Index p = 0; p < body->piece.component_total; p++)
        body->parts[p].stiffness = RIGID_VERTEX_SHARE * body->parts[p].mass * frequency * frequency;
    for (Index node = body->first_node; node < body->end_of_packs; node++) {
        RigidPart *part = &body->parts[model_component(model, node)];
        const bool is_vertex = node < body->end_node, is_mode = node >= body->end_of_points;
        if (!is_vertex || is_rigid(body))
            model->stiffness[node] = part->stiffness;
        model->mass[node] = part->mass * (is_vertex ? TOKEN_SHARE : is_mode ? 1 : 1.0 / MASSES);
        if (is_vertex)
            continue;
        model->spacing[node] = length;
        if (is_mode) {
            model->rest[node] = part->shape.center;
            model->anchor[node] = part->home.node;
            continue;
        }
        const int k = (node - body->end_node) % MASSES;
        model->rest[node] = add(part->shape.center, part->shape.arms.at[k]);
        if (k > 0)
            continue;
        part->home.node = node;
        part->first_mode =
            body->end_of_points + (node - body->end_node) / MASSES * body_modal_nodes(body);
        *APPEND(model->scope, model->own_parts) = part;
    }
}

void rigids_place(Model *model) {
    for (const Body *body = model->bodies; body < model->bodies + model->scene->body_count;
         body++) {
        if (!has_frames(body))
            continue;
        place_nodes(model, body);
        Scope *scratch = scope_open(model->scope);
        const Index count = body->piece.component_total;
        double *nodes = NEW(scratch, double, 2 * count);
        for (Index p = 0; p < count; p++)
            if (body->parts[p].home.rank == model->team->rank) {
                nodes[2 * p] = body->parts[p].home.node;
                nodes[2 * p + 1] = body->parts[p].first_mode;
            }
        team_sum(model->team, nodes, 2 * count);
        for (Index p = 0; p < count; p++) {
            body->parts[p].home.node = (Index)nodes[2 * p];
            body->parts[p].first_mode = (Index)nodes[2 * p + 1];
            body->parts[p].number = model->part_total++;
        }
        scope_close(scratch);
    }
}

static void share_quartets(const Model *model, Quartet *quartets) {
    team_sum(model->team, (double *)quartets, 3 * MASSES * model->part_total);
}

void rigids_gather(const Model *model, Vec3 *forces) {
    if (!scene_has(model->scene, BODY_RIGID))
        return;
    Scope *scratch = scope_open(model->scope);
    Quartet *sums = NEW(scratch, Quartet, model->part_total);
    for (const Body *body = model->bodies; body < model->bodies + model->scene->body_count; body++)
        for (Index node = body->first_node; is_rigid(body) && node < body->end_node; node++) {
            const RigidPart *part = part_at(model, node);
            Vec3 *sum = sums[part->number].at;
            for (int k = 0; k < MASSES; k++)
                sum[k] = add_scaled(sum[k], rigid_weight(&part->shape, k, model->placed[node]),
                                    forces[node]);
            forces[node] = vec3(0, 0, 0);
        }
    share_quartets(model, sums);
    EACH_OWN_PART (model, part)
        part_set(part, forces, quartet_add(part_values(part, forces), 1, &sums[part->number]));
    scope_close(scratch);
}

static const Quartet *all_values(Scope *scope, const Model *model, const Vec3 *field) {
    Quartet *values = NEW(scope, Quartet, model->part_total);
    EACH_OWN_PART (model, part)
        values[part->number] = part_values(part, field);
    share_quartets(model, values);
    return values;
}

void rigids_turn_back(const Model *model, const Vec3 *u, Vec3 *vectors) {
    if (!scene_has(model->scene, BODY_RIGID))
        return;
    Scope *scratch = scope_open(model->scope);
    const Quartet *values = all_values(scratch, model, u);
    for (const Body *body = model->bodies; body < model->bodies + model->scene->body_count; body++)
        for (Index node = body->first_node; is_rigid(body) && node < body->end_node; node++) {
            const RigidPart *part = part_at(model, node);
            const Mat3 gradient = rigid_gradient(&part->shape, &values[part->number]);
            vectors[node] = add(vectors[node], apply_transposed(gradient, vectors[node]));
        }
    scope_close(scratch);
}

void rigids_spread(const Model *model, Vec3 *field) {
    if (!scene_has(model->scene, BODY_RIGID))
        return;
    Scope *scratch = scope_open(model->scope);
    const Quartet *values = all_values(scratch, model, field);
    for (const Body *body = model->bodies; body < model->bodies + model->scene->body_count; body++)
        for (Index node = body->first_node; is_rigid(body) && node < body->end_node; node++) {
            const RigidPart *part = part_at(model, node);
            field[node] = vec3(0, 0, 0);
            for (int k = 0; k < MASSES; k++)
                field[node] =
                    add_scaled(field[node], rigid_weight(&part->shape, k, model->placed[node]),
                               values[part->number].at[k]);
        }
    scope_close(scratch);
}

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
    for (Index p = 0; p < piece->component_total; p++)
        bounds[p].min = scale(-1, bounds[p].min);
    team_max(model->team, (double *)bounds, 6 * piece->component_total);
    MovingBox *boxes = NEW(scope, MovingBox, piece->component_total);
    for (Index p = 0; p < piece->component_total; p++)
        boxes[p].at[0] = boxes[p].at[1] = (Bounds){scale(-1, bounds[p].min), bounds[p].max};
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
