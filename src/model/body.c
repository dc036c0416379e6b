#include "model/body.h"

#include "io/file_sequence.h"
#include "model/assembly/sites.h"
#include "model/rigid/rigid.h"
#include "model/shell/weave.h"
#include "parallel/sharing.h"
#include "physics/shell/membrane.h"

static void assign_region(Scope *scope, const Team *team, Body *body, int entry) {
    const Piece *piece = &body->piece;
    const SceneRegion *regions = body->scene->regions, *region = &regions[entry];
    const Group *group = mesh_require_group(scope, &piece->mesh, region->group, region->place);
    const Index count = group->count[piece->dimension];
    if (team_total(team, count) == 0)
        fail_input(scope, region->place,
                   "region '%s' of body '%s' has no %ss; `pliant info` lists what each group holds "
                   "(gmsh -save_all empties those of a 2.2 file)",
                   region->group, body->scene->name, cell_name(piece->dimension));
    for (Index k = 0; k < count; k++) {
        const Index cell = group->cells[piece->dimension][k];
        if (body->region[cell] > 0)
            complain(scope, piece->cell_id[cell], region->place,
                     "regions '%s' and '%s' of body '%s' overlap; give each %s one material",
                     regions[body->region[cell] - 1].group, region->group, body->scene->name,
                     cell_name(piece->dimension));
        body->region[cell] = entry + 1;
    }
    team_agree(team, scope);
}

static void assign_materials(Scope *scope, const Team *team, Body *body) {
    const Piece *piece = &body->piece;
    body->region = NEW(scope, int, piece_cell_count(piece));
    for (int entry = 0; entry < body->scene->region_count; entry++)
        assign_region(scope, team, body, entry);
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        if (!body_material(body, body->region[cell])->model)
            complain(
                scope, piece->cell_id[cell], body->scene->place,
                "%s %lld of body '%s' is in none of its regions; add a `material` for the rest",
                cell_name(piece->dimension),
                (long long)piece->mesh.cells[piece->dimension].input_id[cell], body->scene->name);
    team_agree(team, scope);
}

typedef struct {
    int count;
    double squares[6]; // of their lengths
} Edges;

static inline Edges cell_edges(const Piece *piece, Index cell) {
    const Index *corners = piece_cell(piece, cell);
    Edges edges = {0};
    for (int i = 0; i < piece->dimension; i++)
        for (int j = i + 1; j <= piece->dimension; j++) {
            const Vec3 edge = sub(piece->mesh.points[corners[i]], piece->mesh.points[corners[j]]);
            edges.squares[edges.count++] = dot(edge, edge);
        }
    return edges;
}

static double mean_edge(const Piece *piece, Index cell) {
    const Edges edges = cell_edges(piece, cell);
    double sum = 0;
    for (int e = 0; e < edges.count; e++)
        sum += sqrt(edges.squares[e]);
    return sum / edges.count;
}

double body_longest_edge(const Body *body, Index cell) {
    const Edges edges = cell_edges(&body->piece, cell);
    double longest = 0;
    for (int e = 0; e < edges.count; e++)
        longest = edges.squares[e] > longest ? edges.squares[e] : longest;
    return sqrt(longest);
}

Vec3 body_cell_center(const Body *body, Index cell) {
    const Piece *piece = &body->piece;
    Vec3 sum = vec3(0, 0, 0);
    for (int k = 0; k <= piece->dimension; k++)
        sum = add(sum, piece->mesh.points[piece_cell(piece, cell)[k]]);
    return scale(1.0 / (piece->dimension + 1), sum);
}

double body_cell_size(const Body *body, Index cell) {
    const Piece *piece = &body->piece;
    if (piece_is_quadratic(piece)) {
        Vec3 nodes[CURVED_TET_NODES];
        mesh_cell_points(&piece->mesh, TETS, cell, nodes);
        return curved_size(TETS, nodes);
    }
    const double uv_scale = piece->dimension == TRIANGLES ? body_bulk(body, cell).uv_scale : 0;
    if (uv_scale == 0)
        return simplex_size(piece->mesh.points, piece_cell(piece, cell), piece->dimension);
    const RestShape shape = cell_shape(body, cell);
    return uv_scale * uv_scale * fabs(uv_span(&shape)) / 2;
}

void body_cell_weights(const Body *body, Index cell, double *weights) {
    Vec3 points[CURVED_TET_NODES];
    const int count = mesh_cell_points(&body->piece.mesh, body->piece.dimension, cell, points);
    if (count == CURVED_TET_NODES)
        curved_shares(TETS, points, weights);
    for (int n = 0; n < count; n++)
        weights[n] = body_bulk(body, cell).density *
                     (count == CURVED_TET_NODES ? weights[n] : body_cell_size(body, cell) / count);
}

const Energy *body_energy(const Body *body, StencilKind kind) {
    const Energy *energy = NULL;
    for (int region = 0; region <= body->scene->region_count && !energy; region++)
        energy = material_energy(body_material(body, region), kind);
    return energy;
}

void join_bounds(const Team *team, Bounds *bounds, Index count) {
    for (Index k = 0; k < count; k++)
        bounds[k].min = scale(-1, bounds[k].min);
    team_max(team, (double *)bounds, 6 * count);
    for (Index k = 0; k < count; k++)
        bounds[k].min = scale(-1, bounds[k].min);
}

static void measure_shape(const Team *team, Body *body) {
    const Piece *piece = &body->piece;
    body->bounds = empty_bounds();
    for (Index v = 0; v < piece->mesh.vertex_count; v++)
        bounds_include(&body->bounds, piece->mesh.points[v]);
    join_bounds(team, &body->bounds, 1);

    double lengths = 0;
    for (Index cell = 0; cell < piece_cell_count(piece); cell++)
        if (piece_cell_owner(piece, cell) == team->rank)
            lengths += mean_edge(piece, cell);
    body->edge_length = team_total(team, lengths) / (double)piece->cell_total;
}

static void check_field(Scope *scope, const Team *team, const Body *body) {
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Material *material = body_material(body, body->region[cell]);
        const double value =
            material->field ? body_cell_material(body, cell).parameters[material->varying] : 1;
        if (!(value > 0 && isfinite(value)))
            complain(scope, body->piece.cell_id[cell], body->scene->place,
                     "the %s of body '%s' is %g on the %s; keep it above 0",
                     material->model->parameters[material->varying].name, body->scene->name, value,
                     describe_cell(scope, &body->piece.mesh, cell));
    }
    team_agree(team, scope);
}

static void measure_matter(const Team *team, Body *body) {
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++)
        if (piece_cell_owner(&body->piece, cell) == team->rank) {
            const Bulk bulk = body_bulk(body, cell);
            const double size = body_cell_size(body, cell);
            body->size += size;
            body->mass += bulk.density * size;
            body->wave_speed = fmax(body->wave_speed, bulk.wave_speed);
            body->reach = fmax(body->reach, bulk.reach);
        }
    team_sum(team, &body->size, 1);
    team_sum(team, &body->mass, 1);
    team_max(team, &body->wave_speed, 1);
    team_max(team, &body->reach, 1);
}

typedef struct {
    Scope *scope;
    const FilmSource *film;
    MeshSource source;
} FirstFile;

static void find_first_file(void *argument) {
    FirstFile *first = argument;
    first->source.path = list_sequence(first->scope, first->film).items[0];
}

// Rank 0 alone reads it.
static const MeshSource *rest_source(Scope *scope, const Team *team, const SceneBody *body) {
    FirstFile first = {scope, &body->sequence.film, body->mesh};
    if (body->sequence.given)
        team_delegate(team, scope, find_first_file, &first);
    return COPY(scope, &first.source, 1);
}

Body *bodies_create(Scope *scope, const Team *team, const Scene *scene) {
    static const int dimensions[BODY_TYPES] = {[BODY_SOLID] = TETS,
                                               [BODY_SHELL] = TRIANGLES,
                                               [BODY_ROD] = SEGMENTS,
                                               [BODY_RIGID] = TRIANGLES};
    const int count = scene->body_count;
    Body *bodies = NEW(scope, Body, count);
    MeshRequest *requests = NEW(scope, MeshRequest, count);
    for (int b = 0; b < count; b++) {
        const SceneBody *body = &scene->bodies[b];
        requests[b] = (MeshRequest){rest_source(scope, team, body), dimensions[body->type],
                                    body->name, body->fill};
    }
    const Piece *pieces = share_meshes(scope, team, requests, count);
    GlobalId nodes = 0;
    for (int b = 0; b < count; nodes += pieces[b++].vertex_total) {
        bodies[b] = (Body){&scene->bodies[b], pieces[b], .first_id = nodes};
        assign_materials(scope, team, &bodies[b]);
        measure_shape(team, &bodies[b]);
        if (first_material(bodies[b].scene)->model->follows_uv)
            check_weave(scope, team, &bodies[b]);
        check_field(scope, team, &bodies[b]);
        measure_matter(team, &bodies[b]);
    }
    for (Body *body = bodies; body < bodies + count; nodes += body++->packs.set.total) {
        body->first_pack_id = nodes;
        if (body_energy(body, ON_CELLS_AND_ANGLES))
            body->packs = packs_create(scope, team, &body->piece);
        if (body->scene->type == BODY_ROD)
            body->packs = packs_of_segments(scope, &body->piece);
        if (has_frames(body))
            rigid_weigh(scope, team, body);
    }
    return bodies;
}

bool body_turns_little(const Body *body) {
    for (int region = 0; region <= body->scene->region_count; region++) {
        const MaterialModel *material = body_material(body, region)->model;
        if (material && !material->small_turns)
            return false;
    }
    return true;
}
