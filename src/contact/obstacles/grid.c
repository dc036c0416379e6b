// An obstacle that is a grid of signed distances.
#include "contact/obstacles/files.h"
#include "geometry/zero_level.h"
#include "io/grid_file.h"

typedef struct {
    Obstacle *obstacle;
    GridFile content;
} Loading;

static uint64_t hash_grid(const DistanceGrid *grid) {
    uint64_t hash = hash_bytes(0, grid->nodes, sizeof grid->nodes);
    hash = hash_bytes(hash, &grid->origin, sizeof grid->origin);
    hash = hash_bytes(hash, &grid->spacing, sizeof grid->spacing);
    return hash_bytes(hash, grid->values, (size_t)grid_node_count(grid) * sizeof(float));
}

static void read_grid(void *argument) {
    Loading *loading = argument;
    Obstacle *obstacle = loading->obstacle;
    Scope *scope = obstacle->scope;
    const SceneObstacle *given = obstacle->scene;
    loading->content = grid_file_read(scope, given->source.path, given->source.place);
    DistanceGrid *grid = &loading->content.grid;
    Triangles *surface = &loading->content.surface;
    if (surface->count == 0)
        *surface = grid_zero_level(scope, grid);
    if (surface->count == 0)
        fail_input(scope, (Place){given->source.path},
                   "the grid is too coarse for its zero level to be drawn; add a /surface");
    obstacle->hash = hash_bytes(hash_grid(grid), &surface->point_count, sizeof(Index));

    const Transform *transform = &given->source.transform;
    Vec3 ends[] = {grid->origin,
                   grid_point(grid, vec3(grid->nodes[0], grid->nodes[1], grid->nodes[2]))};
    transform_obstacle_points(scope, given, ends, 2);
    transform_obstacle_points(scope, given, surface->points, surface->point_count);
    grid_transform(grid, transform);
    const Vec3 *axes = grid->axes.row;
    if ((dot(cross(axes[0], axes[1]), axes[2]) < 0) != given->inside)
        triangles_turn(surface->corners, surface->count);
    obstacle->slope = grid_slope(grid);
    if (!(fmin(grid->spacing.x, fmin(grid->spacing.y, grid->spacing.z)) >= 1 / LIMIT_COORDINATE) ||
        !isfinite(obstacle->slope))
        fail_input(scope, given->place,
                   "the distances of obstacle '%s' are out of range; use a milder scale",
                   given->name);
}

void obstacle_load_grid(Obstacle *obstacle, const Team *team) {
    Loading loading = {obstacle};
    team_delegate(team, obstacle->scope, read_grid, &loading);
    DistanceGrid *grid = &obstacle->grid;
    *grid = loading.content.grid;
    MPI_Bcast(grid, sizeof *grid, MPI_BYTE, 0, team->comm);
    if (team->rank > 0)
        grid->values = NEW(obstacle->scope, float, grid_node_count(grid));
    MPI_Bcast(grid->values, grid_node_count(grid), MPI_FLOAT, 0, team->comm);
    MPI_Bcast(&obstacle->slope, 1, MPI_DOUBLE, 0, team->comm);
    obstacle->cell_size = fmin(grid->spacing.x, fmin(grid->spacing.y, grid->spacing.z));
    obstacle->surface = share_triangles(obstacle->scope, team, loading.content.surface);
}
