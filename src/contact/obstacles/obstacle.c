#include "contact/obstacles/obstacle.h"

#include "contact/obstacles/files.h"
#include "mesh/topology.h"

static void list_points(Obstacle *obstacle, Vec3 *points, Index count) {
    obstacle->point_count = count;
    obstacle->placed = points;
    obstacle->cells[POINTS] = (Cells){count, NEW(obstacle->scope, Index, count)};
    for (Index k = 0; k < count; k++)
        obstacle->cells[POINTS].corners[k] = k;
}

static void list_triangles(Obstacle *obstacle, Triangles triangles) {
    list_points(obstacle, triangles.points, triangles.point_count);
    obstacle->cells[TRIANGLES] = (Cells){triangles.count, triangles.corners};
    Scope *scratch = scope_open(obstacle->scope);
    const Mesh mesh = {.vertex_count = triangles.point_count,
                       .cells[TRIANGLES] = obstacle->cells[TRIANGLES]};
    const Simplices edges = mesh_simplices(scratch, &mesh, TRIANGLES, SEGMENTS);
    obstacle->cells[SEGMENTS] =
        (Cells){edges.count, COPY(obstacle->scope, edges.corners, 2 * edges.count)};
    scope_close(scratch);
}

static void make_round(Obstacle *obstacle) {
    const bool is_capsule = obstacle->scene->kind == OBSTACLE_CAPSULE;
    list_points(obstacle, COPY(obstacle->scope, obstacle->scene->ends, 2), 1 + is_capsule);
    obstacle->cells[SEGMENTS] = (Cells){is_capsule, obstacle->cells[POINTS].corners};
    obstacle->radius = obstacle->scene->radius;
}

static void make_box(Obstacle *obstacle) {
    static const Index corners[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                    2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    const SceneObstacle *box = obstacle->scene;
    Vec3 *points = NEW(obstacle->scope, Vec3, 8);
    for (int k = 0; k < 8; k++) {
        points[k] = box->center;
        for (int axis = 0; axis < 3; axis++)
            points[k] = add_scaled(points[k], (k >> axis & 1 ? 1 : -1) * box->half_size.at[axis],
                                   box->axes.row[axis]);
    }
    obstacle->surface = (Triangles){8, 12, points, COPY(obstacle->scope, corners, 36)};
    if (box->inside) {
        triangles_turn(obstacle->surface.corners, 12);
        obstacle->wall_count = 6;
    } else {
        list_triangles(obstacle, obstacle->surface);
        obstacle->is_closed = true;
    }
}

Obstacle obstacle_create(Scope *scope, const Team *team, const SceneObstacle *given) {
    Obstacle obstacle = {scope, given, given->motion.given,
                         .wall_count = given->kind != OBSTACLE_MESH, .slope = 1};
    if (given->kind == OBSTACLE_MESH)
        list_triangles(&obstacle, obstacle_load_mesh(&obstacle, team));
    else if (given->kind == OBSTACLE_SDF)
        obstacle_load_grid(&obstacle, team);
    else if (given->kind == OBSTACLE_BOX)
        make_box(&obstacle);
    else if (given->kind != OBSTACLE_PLANE && !given->inside)
        make_round(&obstacle);
    return obstacle;
}

// Without contact only frames ask where it is, and would find a NaN when the run is half done.
static void rehearse_motion(const Obstacle *obstacle, double end) {
    enum { SAMPLES = 64 };
    for (int k = 0; k <= SAMPLES; k++)
        obstacle_pose(obstacle, end * k / SAMPLES);
}

Obstacle *obstacles_create(Scope *scope, const Model *model) {
    Obstacle *obstacles = NEW(scope, Obstacle, model->scene->obstacle_count);
    for (int o = 0; o < model->scene->obstacle_count; o++) {
        obstacles[o] = obstacle_create(scope, model->team, &model->scene->obstacles[o]);
        if (model->scene->contact.method == CONTACT_NONE)
            rehearse_motion(&obstacles[o], last_stage(model->scene)->end);
    }
    return obstacles;
}

Pose obstacle_pose(const Obstacle *obstacle, double time) {
    const Pose pose = motion_pose(&obstacle->scene->motion, time);
    if (!(norm(pose.translation) <= LIMIT_COORDINATE) || !isfinite(pose.radians))
        fail_input(obstacle->scope, obstacle->scene->place,
                   "the motion of obstacle '%s' is not a finite number at t = %g",
                   obstacle->scene->name, time);
    return pose;
}

void obstacle_points(const Obstacle *obstacle, double time, Vec3 *points) {
    const Stance stance = obstacle_stance(obstacle, time);
    const Vec3 *shape = obstacle->sequence ? sequence_points(obstacle->sequence, time) : NULL;
    for (Index k = 0; k < obstacle->point_count; k++) {
        const Vec3 point = shape ? shape[obstacle->vertex_of[k]] : obstacle->placed[k];
        points[k] = add(point, stance_displacement(&stance, point));
    }
}
