// An obstacle that is a mesh, or a sequence of them.
#include "contact/obstacles/files.h"
#include "mesh/enclosure.h"
#include "mesh/surface.h"
#include "model/selection.h"

#include <string.h>

typedef struct {
    Obstacle *obstacle;
    Scope *scratch;
    Film film;
    Mesh mesh;
    bool closed;
} Loading;

static const bool *pick_vertices(Scope *scope, const SceneObstacle *given, const Mesh *mesh) {
    const Selection *where = &given->where;
    const Bounds bounds = bounds_of_points(mesh->points, mesh->vertex_count);
    bool *picked = NEW(scope, bool, mesh->vertex_count);
    for (Index v = 0; v < mesh->vertex_count; v++) {
        const Vec3 point = mesh->points[v];
        const double value = where_value(where, bounds, point);
        if (isnan(value))
            fail_input(scope, where->place,
                       "the `where` of obstacle '%s' is not a number at (%g, %g, %g)", given->name,
                       point.x, point.y, point.z);
        picked[v] = value != 0;
    }
    return picked;
}

static void select_triangles(const Loading *loading, bool *collides) {
    const SceneObstacle *given = loading->obstacle->scene;
    const Selection *where = &given->where;
    const Mesh *mesh = &loading->mesh;
    const Index count = mesh->cells[TRIANGLES].count;
    if (where->kind == WHERE_GROUP) {
        const Group *group = mesh_require_group(loading->scratch, mesh, where->group, where->place);
        for (Index k = 0; k < group->count[TRIANGLES]; k++)
            collides[group->cells[TRIANGLES][k]] = true;
    } else {
        const bool *picked = pick_vertices(loading->scratch, given, mesh);
        for (Index t = 0; t < count; t++) {
            const Index *corners = cell_corners(mesh, TRIANGLES, t);
            collides[t] = picked[corners[0]] && picked[corners[1]] && picked[corners[2]];
        }
    }
    const Bounds b = bounds_of_points(mesh->points, mesh->vertex_count);
    if (!memchr(collides, true, (size_t)count))
        fail_input(loading->scratch, where->place,
                   "`where` selects no whole triangle on the surface of obstacle '%s', which "
                   "reaches from (%g, %g, %g) to (%g, %g, %g)",
                   given->name, b.min.x, b.min.y, b.min.z, b.max.x, b.max.y, b.max.z);
}

// The seams of a sequence may open, so they stay.
static void read_surface(void *argument) {
    Loading *loading = argument;
    Obstacle *obstacle = loading->obstacle;
    const SceneObstacle *given = obstacle->scene;
    const MeshSource *source = &given->source;
    Mesh *mesh = &loading->mesh;
    if (source->kind == MESH_FILE) {
        const FilmSource files = {source->place, source->path, NULL,
                                  given->fps,    given->start, source->transform};
        loading->film = film_survey(obstacle->scope, loading->scratch, files, NULL, mesh);
    } else {
        *mesh = source_generate(loading->scratch, source);
    }
    mesh_reduce_to_surface(loading->scratch, mesh, source->group, source->place);
    if (loading->film.count <= 1)
        surface_close_seams(loading->scratch, mesh);
    const Triangles surface = mesh_triangles(mesh);
    transform_obstacle_points(loading->scratch, given, surface.points, surface.point_count);
    obstacle->collides = NEW(obstacle->scope, bool, surface.count);
    select_triangles(loading, obstacle->collides);

    uint64_t hash = hash_bytes(0, surface.corners, 3 * (size_t)surface.count * sizeof(Index));
    hash = hash_bytes(hash, obstacle->collides, (size_t)surface.count);
    obstacle->hash = film_hash(&loading->film, hash);
    loading->closed = surface_orient(loading->scratch, &surface);
    if (given->inside)
        triangles_turn(surface.corners, surface.count);
}

// The triangles that collide, with their points in the surface's order.
static Triangles colliding_part(Obstacle *obstacle) {
    Scope *scope = obstacle->scope, *scratch = scope_open(scope);
    const Triangles *surface = &obstacle->surface;
    Triangles part = {.points = NEW(scope, Vec3, surface->point_count),
                      .corners = NEW(scope, Index, 3 * surface->count)};
    Index *point_of = NEW(scratch, Index, surface->point_count);
    for (Index k = 0; k < 3 * surface->count; k++)
        point_of[surface->corners[k]] |= obstacle->collides[k / 3];
    obstacle->vertex_of = NEW(scope, Index, surface->point_count);
    for (Index v = 0; v < surface->point_count; v++)
        if (point_of[v]) {
            obstacle->vertex_of[part.point_count] = v;
            part.points[part.point_count] = surface->points[v];
            point_of[v] = part.point_count++;
        }
    for (Index t = 0; t < surface->count; t++) {
        for (int k = 0; k < 3 && obstacle->collides[t]; k++)
            part.corners[3 * part.count + k] = point_of[surface->corners[3 * t + k]];
        part.count += obstacle->collides[t];
    }
    scope_close(scratch);
    return part;
}

Triangles obstacle_load_mesh(Obstacle *obstacle, const Team *team) {
    Scope *scope = obstacle->scope;
    const SceneObstacle *given = obstacle->scene;
    Loading loading = {obstacle, scope_open(scope)};
    team_delegate(team, scope, read_surface, &loading);
    obstacle->surface = share_triangles(scope, team, mesh_triangles(&loading.mesh));
    if (team->rank > 0)
        obstacle->collides = NEW(scope, bool, obstacle->surface.count);
    MPI_Bcast(obstacle->collides, obstacle->surface.count, MPI_C_BOOL, 0, team->comm);
    film_share(scope, team, &loading.film);
    obstacle->file_count = loading.film.count;
    if (obstacle->file_count > 1) {
        obstacle->sequence = sequence_create(scope, team, loading.film, loading.mesh.input_id,
                                             obstacle->surface.point_count);
        obstacle->moves = true;
    }
    scope_close(loading.scratch);

    const Triangles part = colliding_part(obstacle);
    obstacle->is_closed = surface_orient(scope, &part);
    if (given->inside && !team_any(team, loading.closed) && !obstacle->is_closed)
        fail_input(scope, given->place,
                   "obstacle '%s' is open, and so has no inside. It has %s. Close it, or remove "
                   "`inside`: an open mesh collides on both sides",
                   given->name, surface_describe_holes(scope, &obstacle->surface));
    if (given->inside && obstacle->is_closed)
        triangles_turn(part.corners, part.count);
    return part;
}
