#include "contact/search/surface.h"

#include "contact/search/attachments.h"
#include "mesh/topology.h"
#include "model/constraints/constraints.h"
#include "model/reduced/reduced.h"
#include "model/rod/strands.h"
#include "parallel/skin.h"

// The triangles of a body's surface that touch an owned vertex, as a mesh on the piece's vertices.
static Mesh skin_of(Scope *scratch, const Piece *piece, int rank) {
    const Boundary of_solid =
        piece->dimension == TETS ? piece_skin(scratch, piece, rank) : (Boundary){0};
    const Cells faces = piece->dimension == TETS ? boundary_triangles(scratch, &of_solid)
                                                 : piece->mesh.cells[TRIANGLES];
    Mesh skin = {.vertex_count = piece->mesh.vertex_count, .points = piece->mesh.points};
    Cells *triangles = &skin.cells[TRIANGLES];
    triangles->corners = NEW(scratch, Index, 3 * faces.count);
    for (Index f = 0; f < faces.count; f++) {
        const Index *c = faces.corners + 3 * f;
        if (piece->owner[c[0]] != rank && piece->owner[c[1]] != rank && piece->owner[c[2]] != rank)
            continue;
        const int lowest = c[0] < c[1] && c[0] < c[2] ? 0 : c[1] < c[2] ? 1 : 2;
        for (int k = 0; k < 3; k++)
            triangles->corners[3 * triangles->count + k] = c[(lowest + k) % 3];
        triangles->count++;
    }
    return skin;
}

typedef LIST(Index) Corners;

static void keep_if_owned(const Model *model, const Body *body, const Index *vertices, int count,
                          Corners *corners) {
    if (body->node[vertices[0]] >= model->layout->owned)
        return;
    for (int k = 0; k < count; k++)
        *APPEND(model->scope, *corners) = body->node[vertices[k]];
}

typedef struct {
    Scope *scope;
    Pairs pairs;
} Fans;

static void join_fans(const Model *model, const Body *body, const Index *corners, Fans *fans) {
    for (int k = 0; k < 3; k++)
        for (int next = 1; next < 3 && body->node[corners[k]] < model->layout->owned; next++)
            *APPEND(fans->scope, fans->pairs) =
                (Pair){body->node[corners[k]], body->node[corners[(k + next) % 3]]};
}

typedef struct {
    Corners lists[TETS], flats;
    double *sizes; // the least of the longest sides of the tiles at each vertex
    Fans fans;
} Listing;

static void note_size(Listing *listing, Index node, double size) {
    listing->sizes[node] = listing->sizes[node] > 0 ? fmin(listing->sizes[node], size) : size;
}

static void list_segments(const Model *model, const Body *body, Listing *listing) {
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
        const Index *c = piece_cell(&body->piece, cell);
        const Index flat[] = {c[c[1] < c[0]], c[c[0] < c[1]], c[c[0] < c[1]]};
        keep_if_owned(model, body, flat, 2, &listing->lists[SEGMENTS]);
        keep_if_owned(model, body, flat, 3, &listing->flats);
        for (int end = 0; end < 2; end++) {
            const Pair spoke = {body->node[c[end]], body->node[c[!end]]};
            note_size(listing, body->node[c[end]], norm(segment_side(body, cell)));
            for (int k = 0; k < 2 && body->node[c[end]] < model->layout->owned; k++)
                *APPEND(listing->fans.scope, listing->fans.pairs) = spoke;
        }
    }
}

static void list_skin(const Model *model, const Body *body, Listing *listing) {
    Scope *scratch = scope_open(model->scope);
    const Mesh skin = skin_of(scratch, &body->piece, model->team->rank);
    for (Index t = 0; t < skin.cells[TRIANGLES].count; t++) {
        const Index *c = cell_corners(&skin, TRIANGLES, t);
        keep_if_owned(model, body, c, 3, &listing->lists[TRIANGLES]);
        join_fans(model, body, c, &listing->fans);
        double longest = 0;
        for (int k = 0; k < 3; k++)
            longest = fmax(longest, norm(sub(skin.points[c[k]], skin.points[c[(k + 1) % 3]])));
        for (int k = 0; k < 3; k++)
            note_size(listing, body->node[c[k]], longest);
    }
    const Simplices edges = mesh_simplices(scratch, &skin, TRIANGLES, SEGMENTS);
    for (Index e = 0; e < edges.count; e++) {
        const Index *c = edges.corners + 2 * e;
        keep_if_owned(model, body, (Index[]){c[c[1] < c[0]], c[c[0] < c[1]]}, 2,
                      &listing->lists[SEGMENTS]);
    }
    scope_close(scratch);
}

static void list_elements(const Model *model, const Body *body, Listing *listing) {
    (body->strands ? list_segments : list_skin)(model, body, listing);
    for (Index v = 0; v < body->piece.mesh.vertex_count; v++)
        if (listing->sizes[body->node[v]] > 0)
            keep_if_owned(model, body, &v, 1, &listing->lists[POINTS]);
}

// A five-hundredth of the diagonal of a cube or square as large as one of the body's parts. For a
// rod, a fifth of its radius or, if it is as fine as a hair, 1/2000 of a strand. All these unless
// the mesh is finer than that. It depends on no other body.
static double natural_distance(const Body *body) {
    const double dimension = body_dimension(body);
    const double side = pow(body->size / body->piece.component_total, 1 / dimension);
    return fmin(body->strands ? fmax(body->reach / 5, 5e-4 * side) : 2e-3 * sqrt(dimension) * side,
                body->edge_length / 8);
}

double contact_distance(const Scene *scene, const Body *body) {
    const bool is_given = scene->contact.distance > 0 || scene->contact.method == CONTACT_PENALTY;
    return is_given ? scene->contact.distance : natural_distance(body);
}

static const double PAD_PER_SIZE = 0.1;

static double area_of_node(const Surface *surface, Index node) {
    const Buckets *fans = &surface->fans;
    const Vec3 *rest = surface->model->rest;
    double area = 0;
    for (Index k = fans->first[node]; k < fans->first[node + 1]; k += 2) {
        const Vec3 side = sub(rest[fans->values[k]], rest[node]);
        area += fans->values[k] == fans->values[k + 1]
                    ? surface->model->reach[node] * norm(side)
                    : norm(cross(side, sub(rest[fans->values[k + 1]], rest[node]))) / 6;
    }
    return area;
}

static Trait trait_of_node(const Surface *surface, Index node, double size) {
    const Model *model = surface->model;
    const Body *body = model_body(model, node);
    return (Trait){.rest = model->rest[node],
                   .reach = model->reach[node],
                   .distance = contact_distance(model->scene, body),
                   .pad = PAD_PER_SIZE * size,
                   .slip_length = natural_distance(body),
                   .stiffness = model->stiffness[node],
                   .mass = is_rigid(body) ? RIGID_VERTEX_SHARE * part_at(model, node)->mass
                           : is_follower(model, node) ? reduced_vertex_mass(model, node)
                                                      : model->mass[node],
                   .area = area_of_node(surface, node),
                   .id = model_node_id(model, node),
                   .home = {model->team->rank, node},
                   .collider = model->body_of[node],
                   .part = model_component(model, node),
                   .is_of_rod = body->strands != NULL,
                   .is_rigid = is_rigid(body)};
}

static void measure_arcs(const Surface *surface, const Body *body) {
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++)
        for (int end = 0; end < 2; end++) {
            const Index node = body->node[piece_cell(&body->piece, cell)[end]];
            if (node >= surface->model->layout->owned ||
                (end && body->strands->after[cell] != NO_SEGMENT))
                continue;
            const Strand *strand = strand_of(body, cell);
            surface->traits[node].along = end ? strand->length : body->strands->along[cell];
            surface->traits[node].round = strand->is_closed ? strand->length : 0;
        }
}

static void mark_prescribed(const Surface *surface) {
    const Constraints *constraints = surface->model->constraints;
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        bool for_good = hold->count == 3;
        for (int k = 0; k < hold->count; k++)
            for_good &= isinf(surface->model->scene->constraints[hold->constraint[k]].until) != 0;
        surface->traits[hold->node].is_prescribed = for_good;
    }
}

static void mark_exempt(Scope *scratch, const Surface *surface) {
    const Layout *layout = surface->model->layout;
    double *is_free = NEW(scratch, double, layout->count);
    double *adjoins_free = NEW(scratch, double, layout->count);
    for (Index node = 0; node < layout->owned; node++)
        is_free[node] = !surface->traits[node].is_prescribed;
    halo_share(&layout->halo, sizeof(double), is_free);
    for (Index t = 0; t < surface->tiles.count; t++) {
        const Index *c = surface->tiles.corners + 3 * t;
        for (int k = 0; k < 3; k++)
            adjoins_free[c[k]] += is_free[c[0]] + is_free[c[1]] + is_free[c[2]];
    }
    halo_collect(&layout->halo, 1, MPI_SUM, adjoins_free);
    for (Index node = 0; node < layout->owned; node++)
        surface->traits[node].is_exempt = is_free[node] + adjoins_free[node] == 0;
}

static void add_obstacle(const Surface *surface, int o) {
    const Model *model = surface->model;
    const Obstacle *obstacle = &surface->obstacles[o];
    const Index first = surface->first_point[o];
    for (int dimension = POINTS; dimension < TETS; dimension++) {
        const Cells *cells = &obstacle->cells[dimension];
        Index *corners = COPY(model->scope, cells->corners, (dimension + 1) * cells->count);
        for (Index k = 0; k < (dimension + 1) * cells->count; k++)
            corners[k] += first;
        surface->of_obstacle[o][dimension] = (Elements){cells->count, corners};
    }
    double finest = INFINITY;
    for (int b = 0; b < model->scene->body_count; b++)
        finest = fmin(finest, model->bodies[b].edge_length);
    Scope *scratch = scope_open(model->scope);
    Vec3 *points = NEW(scratch, Vec3, obstacle->point_count);
    obstacle_points(obstacle, 0, points);
    for (Index k = 0; k < obstacle->point_count; k++)
        surface->traits[first + k] = (Trait){.rest = points[k],
                                             .radius = obstacle->radius,
                                             .distance = INFINITY,
                                             .pad = obstacle->moves * PAD_PER_SIZE * finest,
                                             .id = first + k,
                                             .collider = obstacle_collider(model->scene, o),
                                             .is_prescribed = true,
                                             .is_exempt = true};
    scope_close(scratch);
}

static bool any_bodies_meet(const Model *model) {
    const Scene *scene = model->scene;
    for (int a = 0; a < scene->body_count; a++)
        for (int b =
                 a + (is_rigid(&model->bodies[a]) && model->bodies[a].piece.component_total == 1);
             b < scene->body_count; b++)
            if (scene_joins(scene, a, b))
                return true;
    return false;
}

static void adopt_elements(Surface *surface, Listing *listing) {
    const Model *model = surface->model;
    const Buckets fans = sort_into_buckets(model->scope, listing->fans.pairs.items,
                                           listing->fans.pairs.count, model->layout->owned);
    surface->fans.first = fans.first;
    surface->fans.values = fans.values;
    Corners *tiles = &listing->lists[TRIANGLES];
    for (Index k = 0; k < listing->flats.count; k++)
        *APPEND(model->scope, *tiles) = listing->flats.items[k];
    for (int dimension = POINTS; dimension < TETS; dimension++)
        surface->own[dimension] = (Elements){listing->lists[dimension].count / (dimension + 1),
                                             listing->lists[dimension].items};
    surface->tiles = surface->own[TRIANGLES];
    surface->own[TRIANGLES].count -= listing->flats.count / 3;
}

Surface *surface_create(const Model *model, const Obstacle *obstacles) {
    Scope *scope = model->scope, *scratch = scope_open(scope);
    const Scene *scene = model->scene;
    Surface *surface = NEW(scope, Surface, 1);
    *surface = (Surface){
        model,
        obstacles,
        .of_obstacle = scope_allocate(scope, (size_t)scene->obstacle_count, sizeof(Elements[TETS])),
        .first_point = NEW(scope, Index, scene->obstacle_count),
        .bodies_meet = any_bodies_meet(model),
        .has_rods = scene_has(scene, BODY_ROD),
        .bonds = NEW(scope, int, scene->constraint_count)};
    for (int o = 0; o < scene->obstacle_count; o++)
        surface->first_point[o] = -(surface->obstacle_points += obstacles[o].point_count);
    surface->traits = surface_array(scope, surface, model->layout->owned, sizeof(Trait));
    for (int o = 0; o < scene->obstacle_count; o++)
        add_obstacle(surface, o);

    Listing listing = {.sizes = NEW(scratch, double, model->layout->count), .fans = {scratch}};
    for (int b = 0; b < scene->body_count; b++)
        list_elements(model, &model->bodies[b], &listing);
    adopt_elements(surface, &listing);
    surface->depths = NEW(scope, double, model->layout->owned);
    for (Index node = 0; node < model->layout->owned; node++)
        surface->traits[node] = trait_of_node(surface, node, listing.sizes[node]);
    for (int b = 0; b < scene->body_count; b++)
        if (model->bodies[b].strands)
            measure_arcs(surface, &model->bodies[b]);
    attachments_mark(surface);
    mark_prescribed(surface);
    mark_exempt(scratch, surface);
    scope_close(scratch);
    return surface;
}

void surface_move_obstacles(const Surface *surface, double time, Vec3 *u) {
    for (int o = 0; o < surface->model->scene->obstacle_count; o++) {
        const Obstacle *obstacle = &surface->obstacles[o];
        const Index first = surface->first_point[o];
        if (!obstacle->moves)
            continue;
        obstacle_points(obstacle, time, u + first);
        for (Index point = first; point < first + obstacle->point_count; point++)
            u[point] = sub(u[point], surface->traits[point].rest);
    }
}
