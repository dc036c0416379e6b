#include "mesh/quality.h"

// The height of a flat cell, relative to its longest edge and to its largest coordinate. The
// second is what corners written with 16 digits may be out by.
static const double FLAT_SHAPE = 1e-12, COORDINATE_ERROR = 4e-15;

static double larger(double a, double b) {
    return a > b ? a : b;
}

bool simplex_is_flat(const Vec3 *points, const Index *corners, int dimension) {
    double longest_squared = 0, farthest = 0;
    for (int i = 0; i <= dimension; i++) {
        const Vec3 point = points[corners[i]];
        for (int axis = 0; axis < 3; axis++)
            farthest = larger(farthest, fabs(point.at[axis]));
        for (int j = 0; j < i; j++) {
            const Vec3 edge = sub(point, points[corners[j]]);
            longest_squared = larger(longest_squared, dot(edge, edge));
        }
    }
    if (dimension == POINTS)
        return false;
    const double longest = sqrt(longest_squared);
    double flat_size = FLAT_SHAPE * longest + COORDINATE_ERROR * farthest;
    for (int d = TRIANGLES; d <= dimension; d++)
        flat_size *= longest / d;
    return fabs(simplex_size(points, corners, dimension)) <= flat_size;
}

double simplex_radius_ratio(const Vec3 *points, const Index *corners, int dimension) {
    if (simplex_is_flat(points, corners, dimension))
        return 0;
    const Vec3 origin = points[corners[0]];
    const Vec3 a = sub(points[corners[1]], origin), b = sub(points[corners[2]], origin);
    const Vec3 ab = cross(a, b);
    if (dimension == TRIANGLES) {
        // r = 2 A / perimeter, and R = (product of the sides) / 4 A
        const double la = norm(a), lb = norm(b), lc = norm(sub(b, a));
        return 4 * dot(ab, ab) / ((la + lb + lc) * la * lb * lc);
    }
    // r = 3 V / surface, and R = |a² b×c + b² c×a + c² a×b| / 12 V
    const Vec3 c = sub(points[corners[3]], origin), bc = cross(b, c), ca = cross(c, a);
    const double six_volume = dot(ab, c);
    const double twice_surface = norm(ab) + norm(bc) + norm(ca) + norm(add(add(ab, bc), ca));
    const Vec3 center = add_scaled(add_scaled(scale(dot(a, a), bc), dot(b, b), ca), dot(c, c), ab);
    return 6 * six_volume * six_volume / (twice_surface * norm(center));
}

// From the faces' normals or the sides' directions, which sum to zero.
AngleCosines simplex_angle_cosines(const Vec3 *points, const Index *corners, int dimension) {
    const Vec3 origin = points[corners[0]];
    const Vec3 a = sub(points[corners[1]], origin), b = sub(points[corners[2]], origin);
    Vec3 ways[4] = {a, sub(b, a), scale(-1, b)};
    if (dimension == TETS) {
        const Vec3 c = sub(points[corners[3]], origin);
        ways[0] = cross(a, b);
        ways[1] = cross(b, c);
        ways[2] = cross(c, a);
        ways[3] = cross(sub(c, a), sub(b, a));
    }
    AngleCosines cosines = {-1, 1};
    for (int i = 0; i <= dimension; i++) {
        ways[i] = normalized(ways[i]);
        for (int j = 0; j < i; j++) {
            const double cosine = -dot(ways[i], ways[j]);
            cosines.least = larger(cosines.least, cosine);
            cosines.greatest = -larger(-cosines.greatest, -cosine);
        }
    }
    return cosines;
}
