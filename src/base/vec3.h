// Vectors and matrices in three dimensions.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} Vec3;

typedef struct {
    Vec3 row[3];
} Mat3;

static inline Vec3 vec3(double x, double y, double z) {
    return (Vec3){{x, y, z}};
}

static inline Vec3 unit_axis(int axis) {
    return vec3(axis == 0, axis == 1, axis == 2);
}

static inline Vec3 add(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3 sub(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3 scale(double s, Vec3 a) {
    return vec3(s * a.x, s * a.y, s * a.z);
}

// a + s b
static inline Vec3 add_scaled(Vec3 a, double s, Vec3 b) {
    return add(a, scale(s, b));
}

static inline double dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 cross(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double norm(Vec3 a) {
    return sqrt(dot(a, a));
}

static inline Vec3 normalized(Vec3 a) {
    return scale(1 / norm(a), a);
}

static inline bool is_finite(Vec3 a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline Mat3 diagonal(double s) {
    return (Mat3){{vec3(s, 0, 0), vec3(0, s, 0), vec3(0, 0, s)}};
}

static inline Vec3 apply(Mat3 m, Vec3 a) {
    return vec3(dot(m.row[0], a), dot(m.row[1], a), dot(m.row[2], a));
}

// mᵀ a
static inline Vec3 apply_transposed(Mat3 m, Vec3 a) {
    return add_scaled(add_scaled(scale(a.x, m.row[0]), a.y, m.row[1]), a.z, m.row[2]);
}

static inline Mat3 transposed(Mat3 m) {
    const Vec3 *r = m.row;
    return (Mat3){
        {vec3(r[0].x, r[1].x, r[2].x), vec3(r[0].y, r[1].y, r[2].y), vec3(r[0].z, r[1].z, r[2].z)}};
}

// m + a bᵀ
static inline Mat3 add_outer(Mat3 m, Vec3 a, Vec3 b) {
    for (int i = 0; i < 3; i++)
        m.row[i] = add_scaled(m.row[i], a.at[i], b);
    return m;
}

// a + s b
static inline Mat3 add_scaled_matrix(Mat3 a, double s, Mat3 b) {
    for (int i = 0; i < 3; i++)
        a.row[i] = add_scaled(a.row[i], s, b.row[i]);
    return a;
}

static inline Mat3 matrix_product(Mat3 a, Mat3 b) {
    for (int i = 0; i < 3; i++)
        a.row[i] = apply_transposed(b, a.row[i]);
    return a;
}

static inline double matrix_trace(Mat3 m) {
    return m.row[0].x + m.row[1].y + m.row[2].z;
}

// m⁻¹ a
static inline Vec3 solve_symmetric(Mat3 m, Vec3 a) {
    const Vec3 *r = m.row;
    const Mat3 cofactor = {{cross(r[1], r[2]), cross(r[2], r[0]), cross(r[0], r[1])}};
    return scale(1 / dot(r[0], cofactor.row[0]), apply(cofactor, a));
}

// Turns right-handedly about a unit axis, by Rodrigues' formula less the identity, which keeps the
// digits of a small turn: gives R a − a.
static inline Vec3 turn_displacement(Vec3 axis, double radians, Vec3 a) {
    const Vec3 tangent = cross(axis, a);
    const double half_sine = sin(radians / 2);
    return add_scaled(scale(sin(radians), tangent), 2 * half_sine * half_sine,
                      cross(axis, tangent));
}

// Scale along the axes, then turn about a unit axis through `center`, then translate.
typedef struct {
    Vec3 scale, axis, center, translation;
    double radians;
} Transform;

static inline Transform identity_transform(void) {
    return (Transform){.scale = vec3(1, 1, 1), .axis = vec3(0, 0, 1)};
}

static inline Vec3 transform_point(const Transform *transform, Vec3 point) {
    for (int i = 0; i < 3; i++)
        point.at[i] *= transform->scale.at[i];
    const Vec3 arm = sub(point, transform->center);
    return add(add(point, turn_displacement(transform->axis, transform->radians, arm)),
               transform->translation);
}

static inline Vec3 turned_about(Vec3 axis, double radians, Vec3 a) {
    return add(a, turn_displacement(axis, radians, a));
}
