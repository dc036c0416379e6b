#include "model/elasticity.h"

#include "model/assembly/memory.h"
#include "model/assembly/sites.h"
#include "model/rod/joints.h"
#include "model/rod/tension.h"
#include "model/shell/angles.h"
#include "model/solid/viscosity.h"
#include "physics/solid/quadratic_tet.h"
#include "physics/solid/relaxing.h"

// The sites of one kind in one region of a body, or between two.
typedef struct {
    const Body *body;
    const Material *material;
    StencilKind kind;
    const Site *sites;
    const Index *chosen;
    Index count;
} Choice;

// A stencil between two regions takes the mean of their parameters.
static const Material *material_between(Scope *scope, const Body *body, int first, int second) {
    const Material *other = body_material(body, second);
    if (first == second)
        return other;
    Material *mean = COPY(scope, body_material(body, first), 1);
    for (int p = 0; p < MAX_PARAMETERS; p++)
        mean->parameters[p] = (mean->parameters[p] + other->parameters[p]) / 2;
    return mean;
}

static bool is_on_cells(StencilKind kind) {
    return kind == ON_CELLS || kind == ON_CELLS_AND_ANGLES;
}

// Fills in the stencil's nodes too. All stencils of a choice set the same parts of `shape`, so it
// is cleared only once.
static void shape_at(const Choice *choice, Index k, int node_count, Index *nodes,
                     RestShape *shape) {
    const Body *body = choice->body;
    const Site *site = &choice->sites[choice->chosen[k]];
    const bool has_angles = choice->kind == ON_CELLS_AND_ANGLES;
    if (has_angles || (is_on_cells(choice->kind) && body->piece.mesh.uv))
        *shape = cell_shape(body, site->cells[0]);
    Index curved[CURVED_TET_NODES];
    const Index *vertices = node_count == CURVED_TET_NODES ? curved : site->corners;
    if (vertices == curved)
        piece_cell_nodes(&body->piece, site->cells[0], curved);
    for (int n = 0; n < (has_angles ? 3 : node_count); n++) {
        nodes[n] = body->node[vertices[n]];
        shape->at[n] = body->piece.mesh.points[vertices[n]];
    }
    if (has_angles)
        pick_angles(body, site->corners, nodes, shape);
}

static Stencils *arrange(Model *model, const Choice *choice, const Kernel *kernel) {
    Scope *scratch = scope_open(model->scope);
    Index *nodes = NEW(scratch, Index, kernel->nodes * choice->count);
    RestShape shape = {0};
    for (Index k = 0; k < choice->count; k++)
        shape_at(choice, k, kernel->nodes, nodes + kernel->nodes * k, &shape);
    Stencils *stencils = stencils_create(model->scope, kernel, nodes, choice->count,
                                         model->layout->owned, model->team->threads);
    for (Index k = 0; k < stencils->count; k++) {
        shape_at(choice, stencils->origin[k], kernel->nodes, nodes, &shape);
        stencils_prepare(stencils, k, kernel, choice->material->parameters, &shape);
    }
    scope_close(scratch);
    return stencils;
}

static const Kernel *lasting_kernel(Scope *scope, Kernel kernel) {
    return COPY(scope, &kernel, 1);
}

// A solid's own kernels are those of linear tets that do not relax.
static Energy wrap_energy(Scope *scope, const Body *body, const Material *material,
                          StencilKind kind) {
    Energy energy = *material_energy(material, kind);
    if (material->prony)
        energy.elastic = lasting_kernel(scope, relaxing_kernel(energy.elastic, material->prony));
    if (piece_is_quadratic(&body->piece)) {
        energy.elastic = lasting_kernel(scope, quadratic_kernel(energy.elastic));
        energy.damping = lasting_kernel(scope, quadratic_kernel(energy.damping));
    }
    return energy;
}

static Assembly *assemble(Scope *scope, const Material *material, const Kernel *kernel,
                          Stencils *stencils, double damping) {
    Assembly *assembly = assembly_create(scope, kernel, stencils, material->parameters, damping);
    if (material->model->moduli)
        assembly->moduli = material->model->moduli(material->parameters);
    for (int term = 0; material->prony && term < material->prony->count; term++)
        assembly->moduli.relaxing += material->prony->shares[term];
    return assembly;
}

static void add_energy(Model *model, const Choice *choice, const Point *at_rest) {
    Scope *scope = model->scope;
    const Body *body = choice->body;
    const Material *material = choice->material;
    const Energy energy = wrap_energy(scope, body, material, choice->kind);
    Stencils *stencils = arrange(model, choice, energy.elastic);
    Assembly *elastic = assemble(scope, material, energy.elastic, stencils, 0);
    CellSet *set = is_on_cells(choice->kind) ? APPEND(scope, model->cell_sets) : &(CellSet){0};
    *set = (CellSet){body, elastic,
                     is_on_cells(choice->kind) ? COPY(scope, choice->chosen, choice->count) : NULL};
    if (!energy.elastic->gradient)
        return;
    assembly_add_stiffness(elastic, at_rest, model->stiffness);
    if (is_reduced(body)) // whose cells only tell their stress
        return;
    if (energy.elastic->remember)
        memory_add_term(model, *set);
    else
        model_add_elastic_term(model, &assembly_term, elastic, body);
    const double damping = body->scene->stiffness_damping;
    if (damping > 0 || (energy.is_viscous && energy.is_viscous(material->parameters)))
        model_add_damping_term(model, assemble(scope, material, energy.damping, stencils, damping),
                               body);
    if (material->viscosity > 0)
        add_viscosity(model, set, energy.damping, material->viscosity);
}

static int first_region(const Body *body, const Site *site) {
    const int a = body->region[site->cells[0]], b = body->region[site->cells[1]];
    return a < b ? a : b;
}

static int second_region(const Body *body, const Site *site) {
    return body->region[site->cells[0]] + body->region[site->cells[1]] - first_region(body, site);
}

// Only the cells at an owned vertex are sure to have their nodes of angles.
static Buckets sites_by_first_region(Scope *scope, const Model *model, const Body *body,
                                     StencilKind kind, Sites sites) {
    Pair *pairs = NEW(scope, Pair, sites.count);
    Index count = 0;
    for (Index k = 0; k < sites.count; k++)
        if (kind != ON_CELLS_AND_ANGLES || piece_cell_touches(&body->piece, k, model->team->rank))
            pairs[count++] = (Pair){first_region(body, &sites.items[k]), k};
    return sort_into_buckets(scope, pairs, count, body->scene->region_count + 1);
}

// Those within the region, even if this rank has none, and those on its borders with later ones.
static void add_region(Model *model, Choice all, int region, const Point *at_rest) {
    const Body *body = all.body;
    Scope *scratch = scope_open(model->scope);
    Pair *pairs = NEW(scratch, Pair, all.count);
    for (Index k = 0; k < all.count; k++)
        pairs[k] = (Pair){second_region(body, &all.sites[all.chosen[k]]), all.chosen[k]};
    const Buckets by_second =
        sort_into_buckets(scratch, pairs, all.count, body->scene->region_count + 1);
    for (int second = region; second <= body->scene->region_count; second++) {
        Choice choice = all;
        choice.chosen = by_second.values + by_second.first[second];
        choice.count = by_second.first[second + 1] - by_second.first[second];
        if (second > region && choice.count == 0)
            continue;
        choice.material = material_between(model->scope, body, region, second);
        if (material_energy(choice.material, choice.kind))
            add_energy(model, &choice, at_rest);
    }
    scope_close(scratch);
}

// The most that any of the body's regions has.
static int memory_count(Scope *scope, const Body *body, StencilKind kind) {
    int count = 0;
    for (int region = 0; region <= body->scene->region_count; region++) {
        const Material *material = body_material(body, region);
        if (material_energy(material, kind))
            count =
                (int)fmax(count, wrap_energy(scope, body, material, kind).elastic->memory_count);
    }
    return count;
}

static void add_energies_on(Model *model, Body *body, StencilKind kind, const Point *at_rest) {
    if (!body_energy(body, kind))
        return;
    Scope *scratch = scope_open(model->scope);
    const int remembered = memory_count(scratch, body, kind);
    if (remembered > 0)
        memory_create(model, body, remembered);
    const Sites sites = body_sites(scratch, body, kind);
    const Buckets by_region = sites_by_first_region(scratch, model, body, kind, sites);
    for (int region = 0; region <= body->scene->region_count; region++) {
        const Index first = by_region.first[region];
        const Choice all = {body, .kind = kind, .sites = sites.items,
                            .chosen = by_region.values + first,
                            .count = by_region.first[region + 1] - first};
        add_region(model, all, region, at_rest);
    }
    scope_close(scratch);
}

// Its bends are differences of directions, and so have the round-off of a segment's length, beside
// the segment's own stiffness in bending.
static void add_rod(Model *model, Body *body, const Point *at_rest) {
    if (!model->references)
        model->references = NEW(model->scope, Reference, model->layout->count);
    strands_create(model, body);
    add_joints(model, body, at_rest);
    add_tension(model, body, at_rest);
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Section section = segment_section(body, cell);
        const double length = norm(segment_side(body, cell));
        const double stiffest =
            fmax(fmax(section.bending[0], section.bending[1]), section.twisting);
        body->grain = fmax(body->grain, fmin(length, 4 * stiffest / (section.stretching * length)));
    }
    team_max(model->team, &body->grain, 1);
}

void add_elasticity(Model *model) {
    Scope *scratch = scope_open(model->scope);
    const Point at_rest = {model_field(scratch, model)};
    for (Body *body = model->bodies; body < model->bodies + model->scene->body_count; body++) {
        if (body->scene->type == BODY_ROD)
            add_rod(model, body, &at_rest);
        for (StencilKind kind = 0; kind < STENCIL_KINDS; kind++)
            add_energies_on(model, body, kind, &at_rest);
    }
    // Angles in a region that does not bend have no stiffness of their own.
    for (Index node = 0; node < model->layout->owned; node++)
        if (model->stiffness[node] == 0)
            model->stiffness[node] = model->stiffness[model->anchor[node]];
    scope_close(scratch);
}
