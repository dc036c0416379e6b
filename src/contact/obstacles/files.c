#include "contact/obstacles/files.h"

void obstacles_add_fingerprints(Scope *scope, const Model *model, const Obstacle *obstacles,
                                Fingerprints *prints) {
    for (int o = 0; o < model->scene->obstacle_count; o++) {
        const SceneObstacle *given = obstacles[o].scene;
        if (given->kind != OBSTACLE_MESH && given->kind != OBSTACLE_SDF)
            continue;
        const Change change = {
            scope_format(scope, "obstacles.%s.%s", given->name, obstacle_kind_names[given->kind]),
            "has another shape", given->source.place};
        *APPEND(scope, *prints) = fingerprint_of_hash(scope, model, obstacles[o].hash, change);
    }
}

void transform_obstacle_points(Scope *scope, const SceneObstacle *given, Vec3 *points,
                               Index count) {
    for (Index k = 0; k < count; k++) {
        points[k] = transform_point(&given->source.transform, points[k]);
        if (!(norm(points[k]) <= LIMIT_COORDINATE))
            fail_input(scope, given->place,
                       "obstacle '%s' reaches past the limit of %g on coordinates; check its size "
                       "and its transform",
                       given->name, LIMIT_COORDINATE);
    }
}

Triangles share_triangles(Scope *scope, const Team *team, Triangles triangles) {
    Index counts[] = {triangles.point_count, triangles.count};
    MPI_Bcast(counts, 2, MPI_INT32_T, 0, team->comm);
    const bool has = team->rank == 0;
    const Triangles shared = {
        counts[0], counts[1],
        has ? COPY(scope, triangles.points, counts[0]) : NEW(scope, Vec3, counts[0]),
        has ? COPY(scope, triangles.corners, 3 * counts[1]) : NEW(scope, Index, 3 * counts[1])};
    MPI_Bcast(shared.points, 3 * shared.point_count, MPI_DOUBLE, 0, team->comm);
    MPI_Bcast(shared.corners, 3 * shared.count, MPI_INT32_T, 0, team->comm);
    return shared;
}
