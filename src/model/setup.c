// From a scene to a model: its nodes, their masses and scales, and all its terms.
#include "model/model.h"

#include "model/constraints/constraints.h"
#include "model/elasticity.h"
#include "model/inertia.h"
#include "model/loads/loads.h"
#include "model/loads/tethers.h"
#include "model/reduced/holds.h"
#include "model/reduced/loads.h"
#include "model/reduced/reduced.h"
#include "model/reduced/term.h"
#include "model/rigid/rigid.h"
#include "model/rigid/term.h"
#include "model/shell/angles.h"
#include "model/shell/strain_limit.h"
#include "model/solid/skin_tension.h"

static void label_node(Model *model, int b, Index node, Index vertex) {
    const Body *body = &model->bodies[b];
    model->rest[node] = body->piece.mesh.points[vertex];
    model->body_of[node] = b;
    model->vertex_of[node] = vertex;
    model->anchor[node] = body->node[vertex];
}

static void label_mass(Model *model, int b, Index node) {
    model->body_of[node] = b;
    model->vertex_of[node] = -1;
    model->anchor[node] = node;
}

static void number_nodes(Model *model) {
    Scope *scope = model->scope;
    const int body_count = model->scene->body_count;
    NodeSet *sets = NEW(scope, NodeSet, 2 * body_count);
    for (int b = 0; b < body_count; b++) {
        sets[2 * b] = piece_vertices(scope, &model->bodies[b].piece);
        sets[2 * b + 1] = model->bodies[b].packs.set;
        model->vertex_total += sets[2 * b].total;
    }
    const Layout *layout = model->layout = layout_create(scope, model->team, sets, 2 * body_count);

    model->placed = model->rest = model_field(scope, model);
    model->body_of = NEW(scope, int, layout->count);
    model->vertex_of = NEW(scope, Index, layout->count);
    model->anchor = NEW(scope, Index, layout->count);
    model->pack_of = NEW(scope, Index, layout->total > model->vertex_total ? layout->count : 0);
    for (int b = 0; b < body_count; b++) {
        Body *body = &model->bodies[b];
        body->node = layout->node_of[2 * b];
        body->pack_node = layout->node_of[2 * b + 1];
        body->first_node = layout->first_of_set[2 * b];
        body->end_node = layout->first_of_set[2 * b + 1];
        body->end_of_packs = layout->first_of_set[2 * b + 2];
        const Index packs = body->end_of_packs - body->end_node;
        body->end_of_points =
            body->end_node + has_frames(body) * packs / (MASSES + body_modal_nodes(body)) * MASSES;
        for (Index v = 0; v < body->piece.mesh.vertex_count; v++)
            label_node(model, b, body->node[v], v);
        for (Index p = 0; p < body->packs.set.count; p++) {
            if (has_frames(body))
                label_mass(model, b, body->pack_node[p]);
            else
                label_node(model, b, body->pack_node[p], body->packs.items[p].vertex);
            model->pack_of[body->pack_node[p]] = p;
        }
    }
}

// Of the owned nodes from `first` to `end`, whose ids count from `first_id`.
static Slab slab_of_nodes(const Model *model, Index first, Index end, GlobalId first_id,
                          GlobalId total) {
    Scope *scratch = scope_open(model->scope);
    GlobalId *ids = NEW(scratch, GlobalId, end - first);
    for (Index node = first; node < end; node++)
        ids[node - first] = model_node_id(model, node) - first_id;
    const Slab slab = slab_create(model->scope, model->team, total, ids, end - first);
    scope_close(scratch);
    return slab;
}

const Slab *model_node_slab(const Model *model) {
    const Slab slab = slab_of_nodes(model, 0, model->layout->owned, 0, model->layout->total);
    return COPY(model->scope, &slab, 1);
}

static void make_slabs(Model *model) {
    model->vertex_slabs = NEW(model->scope, Slab, model->scene->body_count);
    model->pack_slabs = NEW(model->scope, Slab, model->scene->body_count);
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        model->vertex_slabs[b] = slab_of_nodes(model, body->first_node, body->end_node,
                                               body->first_id, body->piece.vertex_total);
        if (body->packs.set.total > 0)
            model->pack_slabs[b] = slab_of_nodes(model, body->end_node, body->end_of_packs,
                                                 body->first_pack_id, body->packs.set.total);
    }
}

// A linear cell's mass goes in equal shares to its corners.
static void spread_cells(Model *model, const Body *body) {
    const int dimension = body->piece.dimension;
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Bulk bulk = body_bulk(body, cell);
        const double size = body_cell_size(body, cell), edge = body_longest_edge(body, cell);
        Index nodes[CURVED_TET_NODES];
        const int count = body_cell_nodes(body, cell, nodes);
        const double height = count == CURVED_TET_NODES ? 3 * size / (edge * edge)
                              : dimension == TETS       ? 6 * size / (edge * edge)
                              : dimension == TRIANGLES  ? 2 * size / edge
                                                        : size;
        double lumps[CURVED_TET_NODES];
        if (count == CURVED_TET_NODES) {
            Vec3 points[CURVED_TET_NODES];
            mesh_cell_points(&body->piece.mesh, TETS, cell, points);
            curved_lumps(points, lumps);
        }
        for (int n = 0; n < count; n++) {
            const Index node = nodes[n];
            if (model->spacing[node] == 0 || height < model->spacing[node])
                model->spacing[node] = height;
            if (bulk.reach > model->reach[node])
                model->reach[node] = bulk.reach;
            model->mass[node] +=
                count == CURVED_TET_NODES ? bulk.density * lumps[n] : bulk.density * size / count;
        }
    }
    if (body_energy(body, ON_CELLS_AND_ANGLES))
        weigh_angles(model, body);
}

static void set_scales(Model *model) {
    double *scales = NEW(model->scope, double, model->scene->body_count);
    model->force_limit = NEW(model->scope, double, model->layout->owned);
    for (Index node = 0; node < model->layout->owned; node++) {
        const double stiffness = model->stiffness[node];
        model->force_limit[node] = stiffness * wild_distance(model_body(model, node));
        scales[model->body_of[node]] += stiffness * model->spacing[node] * model->spacing[node];
    }
    team_sum(model->team, scales, model->scene->body_count);
    for (int b = 0; b < model->scene->body_count; b++)
        model->energy_scale += model->bodies[b].energy_scale = scales[b];
}

void model_set_up(Model *model) {
    Scope *scope = model->scope;
    const Team *team = model->team;
    const Scene *scene = model->scene;
    number_nodes(model);
    model->registry = registry_create(scope, team);
    make_slabs(model);
    model->mass = NEW(scope, double, model->layout->count);
    model->stiffness = NEW(scope, double, model->layout->count);
    model->spacing = NEW(scope, double, model->layout->count);
    model->reach = NEW(scope, double, model->layout->count);
    for (int b = 0; b < scene->body_count; b++) {
        spread_cells(model, &model->bodies[b]);
        model->bodies[b].moves_straight = scene->bodies[b].type == BODY_ROD ||
                                          has_frames(&model->bodies[b]) || scene_ties(scene, b, 0);
    }
    model->inertia = inertia_create(scope, model);
    model->pushes = NEW(scope, double, scene->body_count);
    model->is_touched = NEW(scope, bool, scene->body_count);
    reduced_create(model);
    rigids_place(model);
    add_elasticity(model);
    set_scales(model);
    add_strain_limits(model);
    model->constraints = constraints_create(model);
    reduced_hold(model);
    add_rigid_term(model);
    add_reduced_terms(model);
    add_surface_tension(model);
    model->loads = loads_create(model);
    add_reduced_loads(model);
    add_tethers(model);
}

Model *model_create(Scope *scope, const Team *team, const Scene *scene, Phases *phases) {
    Model *model = NEW(scope, Model, 1);
    *model = (Model){scope, team, scene, phases, .bodies = bodies_create(scope, team, scene)};
    model_set_up(model);
    return model;
}
