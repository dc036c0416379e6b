#include "physics/rigid/quartet.h"

#include "base/symmetric.h"

void moments_add(Moments *moments, const Vec3 corners[3]) {
    const double volume = dot(corners[0], cross(corners[1], corners[2])) / 6;
    const Vec3 sum = add(add(corners[0], corners[1]), corners[2]);
    moments->volume += volume;
    moments->first = add_scaled(moments->first, volume / 4, sum);
    moments->second = add_outer(moments->second, scale(volume / 20, sum), sum);
    for (int k = 0; k < 3; k++)
        moments->second = add_outer(moments->second, scale(volume / 20, corners[k]), corners[k]);
}

static Mat3 of_eigenvalues(Mat3 m, double (*function)(double)) {
    Symmetric symmetric = {3};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            symmetric.at[i][j] = m.row[i].at[j];
    const Eigen eigen = symmetric_eigen(symmetric);
    Mat3 result = diagonal(0);
    for (int k = 0; k < 3; k++) {
        const Vec3 vector = vec3(eigen.vectors[k][0], eigen.vectors[k][1], eigen.vectors[k][2]);
        result = add_outer(result, scale(function(eigen.values[k]), vector), vector);
    }
    return result;
}

static double inverse_root(double value) {
    return 1 / sqrt(value);
}

// The corners s of a regular tet have Σ s sᵀ = 4 I. The root of the covariance stretches them.
RigidShape rigid_shape(Moments moments, Vec3 origin) {
    static const Quartet regular = {{{{1, 1, 1}}, {{1, -1, -1}}, {{-1, 1, -1}}, {{-1, -1, 1}}}};
    const Vec3 center = scale(1 / moments.volume, moments.first);
    Mat3 covariance = add_outer(moments.second, scale(-1, center), moments.first);
    for (int i = 0; i < 3; i++)
        covariance.row[i] = scale(1 / moments.volume, covariance.row[i]);
    const Mat3 root = of_eigenvalues(covariance, sqrt);
    const Mat3 inverse = of_eigenvalues(covariance, inverse_root);
    RigidShape shape = {add(origin, center)};
    for (int k = 0; k < MASSES; k++) {
        shape.arms.at[k] = apply(root, regular.at[k]);
        shape.duals.at[k] = scale(1.0 / MASSES, apply(inverse, regular.at[k]));
    }
    return shape;
}

Mat3 rigid_gradient(const RigidShape *shape, const Quartet *values) {
    const Vec3 mean = quartet_mean(values);
    Mat3 gradient = diagonal(0);
    for (int k = 0; k < MASSES; k++)
        gradient = add_outer(gradient, sub(values->at[k], mean), shape->duals.at[k]);
    return gradient;
}

Quartet rigid_arms(const RigidShape *shape, const Quartet *u) {
    const Vec3 mean = quartet_mean(u);
    Quartet arms;
    for (int k = 0; k < MASSES; k++)
        arms.at[k] = add(shape->arms.at[k], sub(u->at[k], mean));
    return arms;
}

Vec3 rigid_moment(const Quartet *arms, const Quartet *field) {
    const Vec3 mean = quartet_mean(field);
    Vec3 moment = vec3(0, 0, 0);
    for (int k = 0; k < MASSES; k++)
        moment = add(moment, cross(arms->at[k], sub(field->at[k], mean)));
    return moment;
}

Vec3 rigid_spin_for(const Quartet *arms, Vec3 moment) {
    Mat3 inertia = diagonal(quartet_dot(arms, arms));
    for (int k = 0; k < MASSES; k++)
        inertia = add_outer(inertia, scale(-1, arms->at[k]), arms->at[k]);
    return solve_symmetric(inertia, moment);
}

Quartet rigid_advance(const RigidShape *shape, Quartet u, const Quartet *motion) {
    const Quartet arms = rigid_arms(shape, &u);
    const Vec3 shift = quartet_mean(motion), turn = rigid_spin(&arms, motion);
    const double radians = norm(turn);
    const Vec3 axis = scale(radians > 0 ? 1 / radians : 0, turn);
    for (int k = 0; k < MASSES; k++)
        u.at[k] = add(u.at[k], add(shift, turn_displacement(axis, radians, arms.at[k])));
    return u;
}

// F (I − E) for F = I + G and Green's strain E, which squares the strain (Newton and Schulz).
static Mat3 less_strained(Mat3 g) {
    Mat3 strain = diagonal(0), result;
    for (int i = 0; i < 3; i++) {
        strain = add_outer(strain, scale(0.5, g.row[i]), add(g.row[i], unit_axis(i)));
        strain = add_outer(strain, scale(0.5, unit_axis(i)), g.row[i]);
    }
    for (int i = 0; i < 3; i++)
        result.row[i] = sub(g.row[i], apply(strain, add(g.row[i], unit_axis(i))));
    return result;
}

// The polar factor is nearest in every direction alike. The last move weighs them by the masses.
Quartet rigid_nearest(const RigidShape *shape, const Quartet *u) {
    enum { ROUNDS = 6 };
    Mat3 gradient = rigid_gradient(shape, u);
    for (int round = 0; round < ROUNDS; round++)
        gradient = less_strained(gradient);
    const Vec3 mean = quartet_mean(u);
    Quartet rigid;
    for (int k = 0; k < MASSES; k++)
        rigid.at[k] = add(mean, apply(gradient, shape->arms.at[k]));
    const Quartet rest = quartet_add(*u, -1, &rigid);
    return rigid_advance(shape, rigid, &rest);
}

// Each row of 4 q qᵀ is linear in the rotation. That with the largest diagonal has all its digits.
void rigid_quaternion(const RigidShape *shape, const Quartet *u, double quaternion[4]) {
    const Mat3 g = rigid_gradient(shape, u);
    const double trace = matrix_trace(g);
    double outer[4][4] = {{4 + trace}};
    int best = 0;
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3, last = (i + 2) % 3;
        outer[0][i + 1] = outer[i + 1][0] = g.row[last].at[next] - g.row[next].at[last];
        for (int j = 0; j < 3; j++)
            outer[i + 1][j + 1] = g.row[i].at[j] + g.row[j].at[i] - (i == j) * trace;
        best = outer[i + 1][i + 1] > outer[best][best] ? i + 1 : best;
    }
    for (int k = 0; k < 4; k++)
        quaternion[k] = outer[best][k] / copysign(2 * sqrt(outer[best][best]), outer[best][0]);
}

void rigid_modes(const Quartet *arms, Quartet modes[RIGID_MODES]) {
    for (int m = 0; m < RIGID_MODES; m++) {
        Quartet mode;
        for (int k = 0; k < MASSES; k++)
            mode.at[k] = m < 3 ? unit_axis(m) : cross(unit_axis(m - 3), arms->at[k]);
        for (int earlier = 0; earlier < m; earlier++)
            mode = quartet_add(mode, -quartet_dot(&mode, &modes[earlier]), &modes[earlier]);
        modes[m] = quartet_add((Quartet){0}, 1 / sqrt(quartet_dot(&mode, &mode)), &mode);
    }
}

static double positive_part(double value) {
    return fmax(value, 0);
}

// Σ g·(θ × (θ × r))
Mat3 rigid_turning_stiffness(const Quartet *arms, const Quartet *gradient, bool convex) {
    Mat3 stiffness = diagonal(-quartet_dot(arms, gradient));
    for (int k = 0; k < MASSES; k++) {
        const Vec3 half = scale(0.5, gradient->at[k]);
        stiffness = add_outer(add_outer(stiffness, half, arms->at[k]), arms->at[k], half);
    }
    return convex ? of_eigenvalues(stiffness, positive_part) : stiffness;
}
