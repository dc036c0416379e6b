// Loop's weights are positive, so no vertex leaves a half-space or a convex container. The other
// obstacles are in the crowd, but for distance grids, which push the targets out of themselves.
#include "run/subdivide/smoother.h"

#include "contact/obstacles/walls.h"
#include "mesh/advance.h"

#include <string.h>

static void read_shell(Scope *scope, const StoredFile *file, Actor *actor) {
    Mesh *mesh = &actor->mesh;
    const Index count = mesh->cells[TRIANGLES].count;
    if (count == 0)
        fail_input(scope, (Place){mesh->source},
                   "the shell /%s has no triangles; is it of another run?", actor->name);
    mesh->input_id = run_rows(scope, file, actor->name, "input_id", mesh->vertex_count,
                              (RowShape){NUMBER_INT64});
    if (!stored_has(file, path_in(scope, actor->name, "uv")))
        return;
    const double *rows =
        run_rows(scope, file, actor->name, "uv", count, (RowShape){NUMBER_DOUBLE, {3, 2}});
    mesh->uv = NEW(scope, TriangleUv, count);
    for (Index corner = 0; corner < 3 * count; corner++) {
        mesh->uv[corner / 3].u[corner % 3] = rows[2 * corner];
        mesh->uv[corner / 3].v[corner % 3] = rows[2 * corner + 1];
    }
}

// Region 1 is what `where` leaves out.
static Mesh colliding_part(Scope *scope, const StoredFile *file, const Actor *actor) {
    Mesh part = actor->mesh;
    const Cells all = part.cells[TRIANGLES];
    const int *regions =
        run_rows(scope, file, actor->name, "region", all.count, (RowShape){NUMBER_INT32});
    Cells *kept = &part.cells[TRIANGLES];
    *kept = (Cells){0, NEW(scope, Index, 3 * all.count)};
    for (Index t = 0; t < all.count; t++)
        if (regions[t] == 0)
            memcpy(kept->corners + 3 * kept->count++, all.corners + 3 * t, sizeof(Index[3]));
    return part;
}

static void read_obstacle(Scope *scope, const Team *team, const StoredFile *file,
                          const SceneObstacle *given, Actor *actor) {
    if (given->kind == OBSTACLE_MESH) {
        actor->solid = colliding_part(scope, file, actor);
        return;
    }
    const Obstacle shape = obstacle_create(scope, team, given);
    actor->shape = COPY(scope, &shape, 1);
    const int dimension =
        shape.cells[TRIANGLES].count > 0 ? TRIANGLES : shape.cells[SEGMENTS].count;
    actor->solid.vertex_count = shape.point_count;
    actor->solid.cells[dimension] = shape.cells[dimension];
    actor->radii = NEW(scope, double, shape.point_count);
    for (Index k = 0; k < shape.point_count; k++)
        actor->radii[k] = shape.radius;
}

static Actor read_actor(Scope *scope, const Smoother *smoother, const StoredRun *run,
                        const StoredFile *file, int number) {
    const Scene *scene = smoother->scene;
    const char *name = collider_name(scene, number);
    Actor actor = {name, run_mesh(scope, run, name)};
    if (number >= scene->body_count) {
        read_obstacle(scope, smoother->team, file, &scene->obstacles[number - scene->body_count],
                      &actor);
        return actor;
    }
    actor.solid = actor.mesh;
    if (scene->bodies[number].type == BODY_ROD)
        actor.radii = run_rows(scope, file, name, "radius", actor.mesh.vertex_count,
                               (RowShape){NUMBER_DOUBLE});
    if (scene->bodies[number].type == BODY_SHELL) {
        read_shell(scope, file, &actor);
        actor.levels = NEW(scope, Subdivision, smoother->levels);
    }
    return actor;
}

static void subdivide_shells(Scope *scope, const Smoother *smoother, bool keeps_corners,
                             Place place) {
    const Actor *actors = smoother->actors, *end = actors + smoother->actor_count;
    double triangles = 0;
    for (const Actor *actor = actors; actor < end; actor++)
        triangles +=
            actor->levels ? ldexp(actor->mesh.cells[TRIANGLES].count, 2 * smoother->levels) : 0;
    if (triangles == 0)
        fail_input(scope, place, "the run has no shell, and so nothing to subdivide");
    if (triangles > LIMIT_SMOOTH_TRIANGLES)
        fail_input(scope, place,
                   "--levels %d makes %.3g triangles, past the limit of %d; use fewer",
                   smoother->levels, triangles, LIMIT_SMOOTH_TRIANGLES);
    for (const Actor *actor = actors; actor < end; actor++)
        for (int level = 0; actor->levels && level < smoother->levels; level++)
            actor->levels[level] = subdivide(
                scope, level > 0 ? &actor->levels[level - 1].fine : &actor->mesh, keeps_corners);
}

// Only what `contact.exclude` names may pass through a shell.
static const bool *who_meets(Scope *scope, const Scene *scene, int count) {
    bool *meet = NEW(scope, bool, (size_t)count *(size_t)count);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++)
            meet[a * count + b] =
                a == b || scene->contact.method == CONTACT_NONE || scene_joins(scene, a, b);
    return meet;
}

static const Mesh *solid_at(const Actor *actor, int level) {
    return actor->levels ? &actor->levels[level].fine : &actor->solid;
}

Smoother smoother_create(Scope *scope, const Team *team, const StoredRun *run, const Scene *scene,
                         int levels, bool keeps_corners) {
    const int count = scene->body_count + scene->obstacle_count;
    const Smoother smoother = {
        team, scene, levels, count, NEW(scope, Actor, count), NEW(scope, Crowd, levels)};
    Scope *reading = scope_open(scope);
    const StoredFile *file = stored_open(reading, path_in(reading, run->folder, MESH_H5_FILE));
    for (int a = 0; a < count; a++)
        smoother.actors[a] = read_actor(scope, &smoother, run, file, a);
    scope_close(reading);
    subdivide_shells(scope, &smoother, keeps_corners, (Place){run->folder});
    const bool *meet = who_meets(scope, scene, count);
    for (int level = 0; level < levels; level++) {
        smoother.crowds[level] = (Crowd){scope, .group_count = count, meet};
        for (int a = 0; a < count; a++)
            if (solid_at(&smoother.actors[a], level)->vertex_count > 0)
                crowd_add(&smoother.crowds[level], solid_at(&smoother.actors[a], level),
                          smoother.actors[a].radii, a);
    }
    return smoother;
}

typedef struct {
    const Obstacle *obstacle;
    Stance stance;
} Wall;

typedef LIST(Wall) Walls;

static bool is_in_walls(Walls walls, Vec3 point) {
    for (const Wall *wall = walls.items; wall < walls.items + walls.count; wall++)
        for (int side = 0; side < wall->obstacle->wall_count; side++)
            if (wall_clearance(wall->obstacle, side, &wall->stance, point).distance < 0)
                return true;
    return false;
}

// Goes in strides from the flat split, and slides along the grid's solid where that is in the way.
// A grid keeps out vertices only, so even the flat split may reach into one.
static void keep_out(Walls walls, const Wall *grid, Vec3 from, Vec3 *target) {
    enum { STRIDES = 24 };
    const double margin = 0.01 * grid->obstacle->cell_size;
    const Vec3 way = sub(*target, from);
    if (wall_clearance(grid->obstacle, 0, &grid->stance, from).distance >
        grid->obstacle->slope * norm(way) + margin)
        return;
    Vec3 push = vec3(0, 0, 0);
    for (int stride = 1; stride <= STRIDES; stride++) {
        const Vec3 point = add(add_scaled(from, (double)stride / STRIDES, way), push);
        const Clearance clearance = wall_clearance(grid->obstacle, 0, &grid->stance, point);
        push = add_scaled(push, fmax(margin - clearance.distance, 0), clearance.normal);
    }
    *target = is_in_walls(walls, add(*target, push)) ? from : add(*target, push);
}

static void leave_grids(Scope *scratch, const Smoother *smoother, int shell, double time,
                        const Vec3 *flat, Vec3 *targets, Index count) {
    Walls walls = {0};
    for (int a = 0; a < smoother->actor_count; a++) {
        const Obstacle *shape = smoother->actors[a].shape;
        if (shape && smoother->crowds->meet[shell * smoother->actor_count + a])
            *APPEND(scratch, walls) = (Wall){shape, stance_of(obstacle_pose(shape, time))};
    }
    for (Index w = 0; w < walls.count; w++)
        for (Index v = 0; v < count && walls.items[w].obstacle->scene->kind == OBSTACLE_SDF; v++)
            keep_out(walls, &walls.items[w], flat[v], &targets[v]);
}

static Index smooth_level(Scope *scope, const Smoother *smoother, int level, double time,
                          Vec3 **positions) {
    const Crowd *crowd = &smoother->crowds[level];
    const int threads = smoother->team->threads;
    Scope *scratch = scope_open(scope);
    Vec3 *points = NEW_RAW(scope, Vec3, crowd->radii.count);
    Vec3 *targets = NEW_RAW(scratch, Vec3, crowd->radii.count);
    Index first = 0;
    for (int a = 0; a < smoother->actor_count; a++) {
        const Actor *actor = &smoother->actors[a];
        const Index count = solid_at(actor, level)->vertex_count;
        if (actor->levels) {
            split_flat(&actor->levels[level], positions[a], points + first);
            subdivide_values(&actor->levels[level], threads, 3, positions[a]->at,
                             targets[first].at);
            leave_grids(scratch, smoother, a, time, points + first, targets + first, count);
            positions[a] = points + first;
        } else {
            if (actor->shape)
                obstacle_points(actor->shape, time, points + first);
            else
                memcpy(points + first, positions[a], (size_t)count * sizeof(Vec3));
            memcpy(targets + first, points + first, (size_t)count * sizeof(Vec3));
        }
        first += count;
    }
    const Index short_count = advance_safely(scratch, threads, crowd, points, targets);
    scope_close(scratch);
    return short_count;
}

Index smooth_positions(Scope *scope, const Smoother *smoother, double time, Vec3 **positions) {
    Index short_count = 0;
    for (int level = 0; level < smoother->levels; level++)
        short_count = smooth_level(scope, smoother, level, time, positions);
    return short_count;
}

double *smooth_values(Scope *scope, const Smoother *smoother, const Actor *shell, int width,
                      double *values) {
    for (const Subdivision *level = shell->levels; level < shell->levels + smoother->levels;
         level++) {
        double *fine = NEW_RAW(scope, double, (size_t)width *(size_t)level->fine.vertex_count);
        subdivide_values(level, smoother->team->threads, width, values, fine);
        values = fine;
    }
    return values;
}
