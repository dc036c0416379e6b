// The predicates on points that are exactly degenerate by construction, and Delaunay's tets on
// them.
#include "check.h"
#include "geometry/triangles.h"
#include "meshing/delaunay.h"
#include "meshing/measures.h"
#include "meshing/predicates.h"

static double random_whole(double most) {
    return rint(random_between(-most, most));
}

// Changing the signs and the order of a point's coordinates keeps it on its sphere.
static void spheres_are_exact(void) {
    for (int trial = 0; trial < 2000; trial++) {
        const double a = random_whole(0x1p38), b = random_whole(0x1p38), c = random_whole(0x1p38);
        Vec3 corners[4] = {vec3(a, b, c), vec3(-b, c, a), vec3(c, -a, -b), vec3(-a, -c, b)};
        if (six_volumes(corners) < 0)
            corners[0] = corners[1], corners[1] = vec3(a, b, c);
        CHECK(sphere_side(1, corners, vec3(b, a, -c)) == 0);
        CHECK(sphere_side(1, corners, vec3(b + copysign(1, b), a, -c)) == -1);
        CHECK(sphere_side(1, corners, vec3(b - copysign(1, b), a, -c)) == 1);
        // |(n + 1, n − 1, k)|² = |(n, n, k)|² + 2, which doubles cannot tell from it.
        Vec3 twins[4] = {vec3(a, a, c), vec3(-a, c, a), vec3(c, -a, -a), vec3(-a, -c, a)};
        if (six_volumes(twins) < 0)
            twins[0] = twins[1], twins[1] = vec3(a, a, c);
        CHECK(sphere_side(1, twins, vec3(a + 1, a - 1, -c)) == -1);
    }
}

// The rows (n + 1, n, ·), (n, n − 1, ·) and (0, 0, k) have the determinant −k.
static void planes_are_exact(void) {
    for (int trial = 0; trial < 2000; trial++) {
        const double n = random_whole(0x1p38), z = random_whole(0x1p38), step = 0x1p-30;
        const Vec3 a = scale(step, vec3(n + 1, n, z)), b = scale(step, vec3(n, n - 1, -z));
        for (int k = -1; k <= 1; k++)
            CHECK(orientation(step, vec3(0, 0, 0), a, b, add(add(a, b), vec3(0, 0, k * step))) ==
                  -k);
    }
}

// Each cell of a grid has eight points on one sphere.
static void a_grid_has_empty_spheres(Scope *scope) {
    enum { SIDE = 6 };
    double step;
    Tets tets = delaunay_start(scope, (Bounds){vec3(0, 0, 0), vec3(SIDE, SIDE, SIDE)}, &step);
    Vec3 at[4];
    gather_points(&tets, tets.cells.items[0].corners, at);
    double left = six_volumes(at), within = 0;
    for (int k = 0; k < SIDE * SIDE * SIDE; k++) {
        const int row = k / SIDE % SIDE, layer = k / (SIDE * SIDE);
        APPEND(scope, tets.vertices)->point = vec3(k % SIDE, row, layer);
    }
    CHECK(delaunay_insert_all(&tets, step) == NONE);
    for (Index t = 0; t < tets.cells.count; t++) {
        if (is_free(&tets, t))
            continue;
        gather_points(&tets, tets.cells.items[t].corners, at);
        CHECK(six_volumes(at) > 0.5);
        left -= six_volumes(at);
        if (bounds_diagonal(bounds_of_points(at, 4)) > 2)
            continue;
        within += six_volumes(at) / 6;
        const Vec3 arm = scale(0.5 / six_volumes(at), circumcenter_moment(at));
        CHECK_NEAR(norm(arm), sqrt(0.75), 1e-12);
    }
    CHECK_NEAR(left, 0, 1e-3);
    CHECK_NEAR(within, pow(SIDE - 1, 3), 1e-9);
    APPEND(scope, tets.vertices)->point = vec3(2, 3, 1);
    CHECK(!delaunay_insert(&tets, step, tets.vertices.count - 1, 0));
}

static void all(void *scope) {
    spheres_are_exact();
    planes_are_exact();
    a_grid_has_empty_spheres(scope);
}

int main(void) {
    return run_tests(all);
}
