// Surfaces that cross themselves and surfaces that only seem to, straight and slanted.
#include "mesh_check.h"

#include "geometry/near_triangles.h"
#include "geometry/triangle_pair.h"
#include "mesh/crossings.h"

typedef struct {
    Scope *scope;
    bool welds;
    LIST(Vec3) points;
    LIST(Index) corners;
    Index first; // of the points that may be shared
} Shape;

static Index vertex_at(Shape *shape, Vec3 point) {
    for (Index v = shape->welds ? 0 : shape->first; v < shape->points.count; v++)
        if (norm(sub(shape->points.items[v], point)) == 0)
            return v;
    *APPEND(shape->scope, shape->points) = point;
    return shape->points.count - 1;
}

static void add_corners(Shape *shape, Index a, Index b, Index c) {
    for (int k = 0; k < 3; k++)
        *APPEND(shape->scope, shape->corners) = (Index[]){a, b, c}[k];
}

static void add_triangle(Shape *shape, Vec3 a, Vec3 b, Vec3 c) {
    add_corners(shape, vertex_at(shape, a), vertex_at(shape, b), vertex_at(shape, c));
}

// With sides of 4, each cut into cells × cells squares.
static void add_cube(Shape *shape, Vec3 low, int cells) {
    shape->first = shape->points.count;
    const double step = 4.0 / cells;
    for (int side = 0; side < 6; side++) {
        const Vec3 u = scale(step, unit_axis((side + 2 - side / 3) % 3));
        const Vec3 v = scale(step, unit_axis((side + 1 + side / 3) % 3));
        const Vec3 origin = add_scaled(low, side < 3 ? 0 : 4, unit_axis(side % 3));
        for (int i = 0; i < cells; i++)
            for (int j = 0; j < cells; j++) {
                const Vec3 at = add_scaled(add_scaled(origin, i, u), j, v);
                add_triangle(shape, at, add(at, u), add(at, add(u, v)));
                add_triangle(shape, at, add(at, add(u, v)), add(at, v));
            }
    }
}

static Triangles surface_of(const Shape *shape) {
    return (Triangles){shape->points.count, shape->corners.count / 3, shape->points.items,
                       shape->corners.items};
}

// Turned at random, moved from the origin, and rounded as in an STL file.
static Triangles slanted(const Shape *shape) {
    Triangles surface = surface_of(shape);
    surface.points = COPY(shape->scope, surface.points, surface.point_count);
    const Vec3 axis = normalized(vec3(random_between(-1, 1), random_between(-1, 1), 1));
    const double radians = random_between(0, 6), shift = random_between(0, 10);
    for (Vec3 *point = surface.points; point < surface.points + surface.point_count; point++) {
        *point = turned_about(axis, radians, *point);
        for (int k = 0; k < 3; k++)
            point->at[k] = (float)(point->at[k] + shift);
    }
    return surface;
}

static bool always_gives(const Shape *shape, bool crosses) {
    for (int pose = 0; pose < 8; pose++) {
        const Triangles surface = pose ? slanted(shape) : surface_of(shape);
        if ((surface_crossings(shape->scope, &surface, NULL) > 0) != crosses)
            return false;
    }
    return true;
}

static void test_two_cubes(Scope *scope) {
    const struct {
        Vec3 shift;
        bool crosses;
    } cases[] = {{vec3(2, 2, 2), true},     {vec3(1, 2, 3), true},  {vec3(2, 0, 0), true},
                 {vec3(2, 2, 0), true},     {vec3(4, 0, 0), true},  {vec3(4, 1, 2), true},
                 {vec3(0.3, 1, 3.9), true}, {vec3(0, 0, 0), true},  {vec3(4, 4, 0), false},
                 {vec3(4, 4, 1), false},    {vec3(4, 4, 4), false}, {vec3(4.001, 0, 0), false}};
    for (int c = 0; c < COUNT_OF(cases); c++)
        for (int variant = 0; variant < 6; variant++) {
            Shape shape = {scope_open(scope), .welds = variant % 2};
            add_cube(&shape, vec3(0, 0, 0), 1 << variant / 2);
            add_cube(&shape, cases[c].shift, 1 << variant / 2);
            check_at(always_gives(&shape, cases[c].crosses), "cubes, by case", "variant",
                     10 * c + variant);
            scope_close(shape.scope);
        }
}

// A corner in the middle of an edge, with a triangle of no area to close the crack.
static void test_cracks(Scope *scope) {
    for (int bend = 0; bend < 2; bend++) {
        Shape shape = {scope};
        const Vec3 a = vec3(0, 0, 0), b = vec3(3, 0, 0), middle = vec3(1, 0, 0);
        const Vec3 tip = bend ? vec3(1, 1, 0.01) : vec3(1, -1, 0);
        add_triangle(&shape, a, b, vec3(1, 1, 0));
        add_triangle(&shape, b, a, middle);
        add_triangle(&shape, middle, a, tip);
        add_triangle(&shape, b, middle, tip);
        add_triangle(&shape, a, a, tip);
        CHECK(always_gives(&shape, false));
    }
}

static void test_fold_and_its_place(Scope *scope) {
    Shape shape = {scope};
    add_triangle(&shape, vec3(0, 0, 1), vec3(6, 0, 1), vec3(0, 6, 1));
    add_triangle(&shape, vec3(6, 0, 1), vec3(0, 0, 1), vec3(0, -6, 1));
    Triangles surface = surface_of(&shape);
    CHECK(surface_describe_crossings(scope, &surface) == NULL);
    add_triangle(&shape, vec3(1, 1, 0), vec3(1, 3, 0), vec3(1, 2, 2));
    surface = surface_of(&shape);
    bool crosses[] = {false, true, false};
    CHECK(surface_crossings(scope, &surface, crosses) == 1);
    CHECK(crosses[0] && !crosses[1] && crosses[2]);
    CHECK(!strcmp(surface_describe_crossings(scope, &surface),
                  "1 pair of triangles that cross: at (1, 2, 1)"));
    surface.count = 2;
    surface.points[3].y = 1;
    CHECK(surface_crossings(scope, &surface, NULL) == 1);
}

// With `hubs`, the triangles form so many tangled fans.
static void test_against_all_pairs(Scope *scope, int hubs) {
    enum { COUNT = 400 };
    Shape shape = {scope};
    for (Index t = 0; t < COUNT; t++) {
        const Vec3 center = vec3(random_between(0, 4), random_between(0, 4), random_between(0, 4));
        for (int k = 0; k < 3; k++)
            *APPEND(scope, shape.points) =
                add(center, vec3(random_between(0, 1), random_between(0, 1), random_between(0, 1)));
        add_corners(&shape, 3 * (hubs ? t % hubs : t), 3 * t + 1, 3 * t + 2);
    }
    const Triangles surface = surface_of(&shape);
    Index expected = 0;
    for (Index a = 0; a < COUNT; a++)
        for (Index b = 0; b < a; b++) {
            TrianglePair pair = {
                .twin = {surface.corners[3 * a] == surface.corners[3 * b] ? 3 : 0}};
            for (int k = 0; k < 6; k++)
                pair.at[k] = surface.points[surface.corners[3 * (k < 3 ? a : b) + k % 3]];
            expected += triangles_pierce(&pair, &(Vec3){0});
        }
    CHECK(expected > 100);
    CHECK_NEAR(surface_crossings(scope, &surface, NULL), expected, expected / 1000.0);
}

static bool count_pair(void *count, Index first, Index second) {
    *(Index *)count += first != second;
    return true;
}

// One end is a fan round its centre, and the other a fan from a point of its rim.
static void test_cylinder_of_fans(Scope *scope, double height) {
    enum { SIDES = 2000, CENTER = 2 * SIDES };
    Shape shape = {scope};
    for (Index k = 0; k < SIDES; k++) {
        const double angle = 2 * M_PI * k / SIDES;
        const Index low = 2 * k, next = 2 * ((k + 1) % SIDES);
        *APPEND(scope, shape.points) = vec3(cos(angle), sin(angle), 0);
        *APPEND(scope, shape.points) = vec3(cos(angle), sin(angle), height);
        add_corners(&shape, low, next, next + 1);
        add_corners(&shape, low, next + 1, low + 1);
        add_corners(&shape, CENTER, next, low);
        if (low > 0 && next > 0)
            add_corners(&shape, 1, low + 1, next + 1);
    }
    *APPEND(scope, shape.points) = vec3(0, 0, 0);
    const Triangles surface = slanted(&shape);
    CHECK(surface_crossings(scope, &surface, NULL) == 0);
    Index *all = NEW(scope, Index, surface.count), pairs = 0;
    for (Index t = 0; t < surface.count; t++)
        all[t] = t;
    visit_near_triangles(scope, &surface, all, surface.count, 1e-6, count_pair, &pairs);
    CHECK(pairs > surface.count && pairs < 30 * surface.count);
}

static void test_limit(Scope *scope) {
    Shape shape = {scope};
    for (int copy = 0; copy < 1500; copy++)
        add_triangle(&shape, vec3(0, 0, 0), vec3(3, 0, 0), vec3(0, 3, 0));
    const Triangles surface = surface_of(&shape);
    CHECK_SAYS(surface_describe_crossings(scope, &surface), "at least 1000000 pairs");
}

static void all(void *scope) {
    test_two_cubes(scope);
    test_cracks(scope);
    test_fold_and_its_place(scope);
    test_against_all_pairs(scope, 0);
    test_against_all_pairs(scope, 3);
    test_cylinder_of_fans(scope, 3);
    test_cylinder_of_fans(scope, 0.002);
    test_limit(scope);
}

int main(void) {
    return run_tests(all);
}
