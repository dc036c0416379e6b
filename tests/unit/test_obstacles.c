// The signed distances of obstacles, and the simplices that collide.
#include "contact/obstacles/obstacle.h"
#include "ranks_check.h"

#include <string.h>
#include <unistd.h>

#define CHECK_VECTOR(actual, x, y, z) CHECK_NEAR(norm(sub(actual, vec3(x, y, z))), 0, 1e-12)
#define BOX "box: {min: [0, 0, 0], max: [2, 4, 6]}"
#define CAPSULE "capsule: {from: [0, 0, 0], to: [0, 0, 2], radius: 0.5}"
#define TURNED "transform: {scale: [-1, 1, 1], rotate: {axis: [1, 2, 3], degrees: 50}}"

static const Obstacle *make(Scope *scope, const char *keys) {
    const char *text =
        scope_format(scope,
                     "bodies: {a: {type: solid, mesh: a.msh,\n"
                     "             material: {model: stvk, young: 1, poisson: 0, density: 1}}}\n"
                     "time: {step: 1, end: 1}\nobstacles: {it: {%s}}",
                     keys);
    Team *team = NEW(scope, Team, 1);
    *team = (Team){MPI_COMM_SELF, .size = 1, .threads = 1};
    const Scene *scene = scene_parse(scope, "scene.yaml", (Bytes){text, strlen(text)}, NULL, 0);
    return obstacles_create(scope, &(Model){scope, team, scene});
}

static Vec3 random_point(double reach) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = random_between(-reach, reach);
    return point;
}

static double least_distance(const Obstacle *obstacle, Vec3 point) {
    double least = INFINITY;
    for (int wall = 0; wall < obstacle->wall_count; wall++)
        least = fmin(least, obstacle_clearance(obstacle, wall, point).distance);
    return least;
}

static void test_distances(Scope *scope) {
    static const struct {
        const char *keys;
        Vec3 point;
        double distance;
    } cases[] = {
        {BOX, {{5, 8, 3}}, 5},
        {BOX, {{1, 3.5, 3}}, -0.5},
        {BOX ", inside: true", {{1, 2, 5.75}}, 0.25},
        {BOX ", transform: {scale: [-2, 1, 1]}", {{-7, 1, 1}}, 3},
        {CAPSULE, {{3, 0, 6}}, 4.5},
        {CAPSULE, {{0, 0, 1}}, -0.5},
        {CAPSULE ", inside: true, transform: {scale: 2}", {{0, 0.25, 3}}, 0.75},
        {"sphere: {center: [1, 1, 1], radius: 2}", {{1, 1, 1}}, -2},
        {"plane: {point: [0, 0, 1], normal: [0, 0, 5]}, inside: true", {{7, 7, -2}}, 3},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const Obstacle *obstacle = make(scope, cases[c].keys);
        CHECK_NEAR(least_distance(obstacle, cases[c].point), cases[c].distance, 1e-14);
        CHECK_NEAR(norm(obstacle_clearance(obstacle, 0, cases[c].point).normal), 1, 1e-14);
    }
}

// Going back along the normal by the distance ends on the surface.
static void test_normals(Scope *scope) {
    static const char *const shapes[] = {BOX ", " TURNED, BOX ", inside: true, " TURNED,
                                         CAPSULE ", " TURNED, CAPSULE ", inside: true"};
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        const Obstacle *obstacle = make(scope, shapes[s]);
        for (int k = 0; k < 2000; k++) {
            const int wall = k % obstacle->wall_count;
            const Vec3 point = random_point(k % 5 + 1);
            const Clearance here = obstacle_clearance(obstacle, wall, point);
            const Vec3 foot = add_scaled(point, -here.distance, here.normal);
            CHECK_NEAR(obstacle_clearance(obstacle, wall, foot).distance, 0, 1e-13);
        }
    }
}

static double enclosed(const Obstacle *obstacle) {
    double volume = 0;
    for (Index t = 0; t < obstacle->cells[TRIANGLES].count; t++) {
        const Index *corners = obstacle->cells[TRIANGLES].corners + 3 * t;
        const Vec3 *points = obstacle->placed;
        volume += dot(points[corners[0]], cross(points[corners[1]], points[corners[2]])) / 6;
    }
    return volume;
}

static void test_simplices(Scope *scope) {
    const Obstacle *box = make(scope, BOX ", " TURNED);
    CHECK(box->point_count == 8 && box->cells[SEGMENTS].count == 18 && box->is_closed);
    CHECK_NEAR(enclosed(box), 48, 1e-12);
    const Obstacle *room = make(
        scope,
        "mesh: {box: {min: [0, 0, 0], max: [2, 4, 6], cells: [2, 2, 2]}}, inside: true, " TURNED);
    CHECK(room->point_count == 26 && room->is_closed && room->wall_count == 0);
    CHECK_NEAR(enclosed(room), -48, 1e-12);

    const Obstacle *rod = make(scope, CAPSULE ", motion: {translate: [t, 0, 0], rotate: {axis: [1, "
                                              "0, 0], center: [0, 0, 1], degrees: 45 * t}}");
    CHECK(rod->point_count == 2 && rod->cells[SEGMENTS].count == 1 && rod->radius == 0.5);
    Vec3 ends[2];
    obstacle_points(rod, 2, ends);
    CHECK_VECTOR(ends[0], 2, 1, 1);
    CHECK_VECTOR(ends[1], 2, -1, 1);
}

// File n has two triangles, at the heights -1 and n². Only the second collides.
static void test_sequence_at_any_time(Scope *scope) {
    char folder[] = "/tmp/pliant-sequence-XXXXXX";
    CHECK(mkdtemp(folder));
    for (int n = 0; n < 4; n++) {
        FILE *file = fopen(scope_format(scope, "%s/%d.obj", folder, n), "w");
        for (int k = 0; k < 6; k++)
            fprintf(file, "v %d %d %d\n", k % 3 == 1, k % 3 == 2, k < 3 ? -1 : n * n);
        fputs("f 1 2 3\nf 4 5 6\n", file);
        fclose(file);
    }
    const Obstacle *sheet =
        make(scope, scope_format(scope, "mesh: '%s/*.obj', fps: 2, where: z > -1", folder));
    CHECK(sheet->moves && sheet->point_count == 3 && !sheet->is_closed);
    static const double heights[][2] = {{1.25, 6.5}, {0.25, 0.5}, {9, 9}, {0.75, 2.5}, {-1, 0}};
    for (int k = 0; k < COUNT_OF(heights); k++) {
        Vec3 points[3];
        obstacle_points(sheet, heights[k][0], points);
        CHECK_VECTOR(points[1], 1, 0, heights[k][1]);
    }
    for (int n = 0; n < 4; n++)
        unlink(scope_format(scope, "%s/%d.obj", folder, n));
    rmdir(folder);
}

static DistanceGrid grid_of(Scope *scope, double (*distance)(Vec3)) {
    DistanceGrid grid = {{9, 17, 5}, vec3(-2, -2, -2), vec3(0.5, 0.25, 1), diagonal(1)};
    grid.values = NEW(scope, float, grid_node_count(&grid));
    for (Index i = 0, node = 0; i < 9; i++)
        for (Index j = 0; j < 17; j++)
            for (Index k = 0; k < 5; k++)
                grid.values[node++] = (float)distance(vec3(i / 2.0 - 2, j / 4.0 - 2, k - 2));
    return grid;
}

// No steeper than a distance.
static double twisted(Vec3 p) {
    return (p.x * p.y * p.z + 9 * p.x) / 16;
}

static double from_ball(Vec3 p) {
    return norm(p) - 1.5;
}

static void test_grid_is_trilinear_wherever_it_is_placed(Scope *scope) {
    DistanceGrid grid = grid_of(scope, twisted);
    const Transform placing = {vec3(2, -2, 2), vec3(0, 0, 1), .translation = vec3(1, 0, 0),
                               .radians = M_PI / 2};
    grid_transform(&grid, &placing);
    for (int k = 0; k < 1000; k++) {
        const Vec3 p = random_point(2);
        const Clearance found = grid_sample(&grid, vec3(2 * p.y + 1, 2 * p.x, 2 * p.z));
        const Vec3 normal = normalized(vec3(p.y * p.z + 9, p.x * p.z, p.x * p.y));
        CHECK_NEAR(found.distance, 2 * twisted(p), 1e-12);
        CHECK_VECTOR(found.normal, normal.y, normal.x, normal.z);
    }
}

static void test_grid_has_no_jumps(Scope *scope, double (*distance)(Vec3)) {
    const DistanceGrid grid = grid_of(scope, distance);
    const double slope = grid_slope(&grid);
    for (int k = 0; k < 20000; k++) {
        Vec3 p = random_point(3);
        p.at[k % 3] = round(p.at[k % 3]);
        const Vec3 step = random_point(1e-7);
        const Clearance a = grid_sample(&grid, add(p, step)), b = grid_sample(&grid, sub(p, step));
        CHECK(fabs(a.distance - b.distance) <= 2 * slope * norm(step));
        CHECK_NEAR(norm(sub(a.normal, b.normal)), 0, 1e-3);
    }
    CHECK(grid_sample(&grid, vec3(-100, 0, 0)).distance > 75);
}

static void all(void *scope) {
    test_distances(scope);
    test_normals(scope);
    test_simplices(scope);
    test_sequence_at_any_time(scope);
    test_grid_is_trilinear_wherever_it_is_placed(scope);
    test_grid_has_no_jumps(scope, from_ball);
    test_grid_has_no_jumps(scope, twisted);
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
