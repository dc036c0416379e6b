#include "model/model.h"

#include "base/loop.h"
#include "model/angles.h"
#include "model/constraints.h"
#include "model/elasticity.h"
#include "model/inertia.h"
#include "model/loads.h"
#include "model/reduced.h"
#include "model/reduced_holds.h"
#include "model/reduced_links.h"
#include "model/reduced_loads.h"
#include "model/reduced_term.h"
#include "model/rigid.h"
#include "model/rigid_term.h"
#include "model/skin_tension.h"
#include "model/strain_limit.h"
#include "model/tethers.h"

#include <stdio.h>
#include <string.h>

Vec3 *model_field(Scope *scope, const Model *model) {
    return NEW(scope, Vec3, model->layout->count);
}

void model_copy_field(const Model *model, const Vec3 *from, Vec3 *to) {
    if (model->layout->owned > 0) // an empty vector of PETSc's has no array
        memcpy(to, from, (size_t)model->layout->owned * sizeof(Vec3));
}

void model_clear_field(const Model *model, Vec3 *field) {
    memset(field, 0, (size_t)model->layout->owned * sizeof(Vec3));
}

void model_keep_field(const Model *model, const char *name, Vec3 *field) {
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        keep_rows(model->registry,
                  scope_format(model->scope, "bodies/%s/%s", body->scene->name, name),
                  &model->vertex_slabs[b], VECTOR_ROW, field + body->first_node);
        if (body->packs.set.total > 0)
            keep_rows(model->registry,
                      scope_format(model->scope, "bodies/%s/%s/%s", body->scene->name,
                                   has_frames(body) ? "masses" : "angles", name),
                      &model->pack_slabs[b], VECTOR_ROW, field + body->end_node);
    }
}

void model_add_term(Model *model, const TermType *type, void *self, Role role) {
    *APPEND(model->scope, model->terms) = (Term){type, self, role};
    model->damped |= role == ROLE_DAMPING;
}

void model_add_elastic_term(Model *model, const TermType *type, void *self, const Body *body) {
    *APPEND(model->scope, model->terms) =
        (Term){type, self, ROLE_ELASTIC, (int)(body - model->bodies)};
}

void model_add_damping_term(Model *model, Assembly *assembly, const Body *body) {
    model_add_term(model, &assembly_term, assembly, ROLE_DAMPING);
    model->terms.items[model->terms.count - 1].body = (int)(body - model->bodies);
}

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

Index model_component(const Model *model, Index node) {
    const Body *body = model_body(model, node);
    return model->vertex_of[node] >= 0
               ? body->piece.component[model->vertex_of[node]]
               : part_of_pack(body, body->packs.set.id[model->pack_of[node]]);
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

void model_set_time(Model *model, double time, double duration) {
    constraints_set_time(model->constraints, time, duration);
    loads_set_time(model->loads, time);
    if (duration > 0)
        loads_raise_force_limits(model->loads, duration);
    for (const Term *term = model->terms.items; term < model->terms.items + model->terms.count;
         term++)
        if (term->type->set_time)
            term->type->set_time(term->self, time);
}

static void clear_gradients(const void *context, Index begin, Index end) {
    const Forces *forces = context;
    if (!forces->contact_alone)
        memset(forces->conservative + begin, 0, (size_t)(end - begin) * sizeof(Vec3));
    if (!forces->contact_alone && forces->other != forces->conservative)
        memset(forces->other + begin, 0, (size_t)(end - begin) * sizeof(Vec3));
    if (forces->contact)
        memset(forces->contact + begin, 0, (size_t)(end - begin) * sizeof(Vec3));
}

void model_gather(const Model *model, const Vec3 *u, Vec3 *forces) {
    rigids_gather(model, forces);
    reduced_gather(model, u, forces);
}

void model_forces(const Model *model, Vec3 *u, Vec3 *v, Forces *forces) {
    phase_begin(model->phases, PHASE_HALO);
    layout_share(model->layout, u);
    if (v && model->damped)
        layout_share(model->layout, v);
    phase_end(model->phases, PHASE_HALO);
    phase_begin(model->phases, PHASE_FORCES);
    parallel_for(model->team->threads, model->layout->count, clear_gradients, forces);
    memset(forces->energy, 0, sizeof forces->energy);
    phase_end(model->phases, PHASE_FORCES);

    for (Index t = 0; t < model->terms.count; t++) {
        const Term *term = &model->terms.items[t];
        if ((term->role == ROLE_DAMPING && !v) ||
            (forces->contact_alone && term->role != ROLE_CONTACT))
            continue;
        const Phase phase = term->role == ROLE_CONTACT ? PHASE_CONTACT : PHASE_FORCES;
        phase_begin(model->phases, phase);
        Vec3 *gradient = term->role == ROLE_CONTACT && forces->contact ? forces->contact
                         : has_potential(term->role)                   ? forces->conservative
                                                                       : forces->other;
        const double energy = term->type->gradient(term->self, &(Point){u, v}, gradient);
        forces->energy[term->role] += energy;
        if (forces->of_body && term->role == ROLE_ELASTIC)
            forces->of_body[term->body] += energy;
        phase_end(model->phases, phase);
    }
    if (forces->stay_on_vertices)
        return;
    if (!forces->contact_alone)
        model_gather(model, u, forces->conservative);
    if (!forces->contact_alone && forces->other != forces->conservative)
        model_gather(model, u, forces->other);
    if (forces->contact)
        model_gather(model, u, forces->contact);
}

BlockMatrix *model_matrix(Scope *scope, const Model *model) {
    Cliques *cliques = NEW(scope, Cliques, model->terms.count);
    int count = 0;
    for (Index t = 0; t < model->terms.count; t++) {
        const Term *term = &model->terms.items[t];
        if (term->type->cliques && term->role != ROLE_DAMPING) // which shares its stencils
            cliques[count++] = term->type->cliques(term->self);
    }
    return matrix_create(scope, model->team, model->layout, cliques, count);
}

void model_add_hessian(const Model *model, const Point *point, double convexity,
                       BlockMatrix *matrix) {
    for (Index t = 0; t < model->terms.count; t++) {
        const Term *term = &model->terms.items[t];
        if (term->type->hessian && (term->role != ROLE_DAMPING || point->v))
            term->type->hessian(term->self, point, convexity, matrix);
    }
    model_add_links(model, point->u, matrix);
}

void model_add_links(const Model *model, const Vec3 *u, BlockMatrix *matrix) {
    reduced_map_links(model, u, matrix);
    matrix_add_links(matrix);
}

WorstForce model_worst_force(const Model *model, const Vec3 *forces) {
    WorstForce worst = {-1, 0};
    for (Index node = 0; node < model->layout->owned; node++) {
        const double ratio =
            is_finite(forces[node]) ? norm(forces[node]) / model->force_limit[node] : INFINITY;
        if (ratio > worst.ratio)
            worst = (WorstForce){node, ratio};
    }
    return worst;
}

Spot model_spot(const Model *model, Index node) {
    Spot spot;
    const Vec3 at = model->rest[node];
    snprintf(spot.text, sizeof spot.text, "body '%s' at rest position (%g, %g, %g)",
             model_body(model, node)->scene->name, at.x, at.y, at.z);
    return spot;
}

Spot model_agree_on_spot(const Model *model, Index node, double score) {
    Spot spot = node < 0 ? (Spot){"the scene"} : model_spot(model, node);
    const int speaker = team_least(model->team, node < 0 ? INFINITY : score,
                                   node < 0 ? INT64_MAX : model_node_id(model, node));
    MPI_Bcast(spot.text, sizeof spot.text, MPI_CHAR, speaker, model->team->comm);
    return spot;
}

Spot model_worst_spot(const Model *model, const Vec3 *forces) {
    const WorstForce worst = model_worst_force(model, forces);
    return model_agree_on_spot(model, worst.node, -worst.ratio);
}
