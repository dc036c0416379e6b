#include "mesh/curved.h"

static const Index IN_ORDER[] = {0, 1, 2, 3};

// clang-format off
#define THREE(weight, a) \
    {weight, {1 - 2 * (a), a, a}}, {weight, {a, 1 - 2 * (a), a}}, {weight, {a, a, 1 - 2 * (a)}}
#define FOUR(weight, a) \
    {weight, {1 - 3 * (a), a, a, a}}, {weight, {a, 1 - 3 * (a), a, a}}, \
    {weight, {a, a, 1 - 3 * (a), a}}, {weight, {a, a, a, 1 - 3 * (a)}}
#define SIX(weight, a, b) \
    {weight, {a, a, b, b}}, {weight, {a, b, a, b}}, {weight, {a, b, b, a}}, \
    {weight, {b, a, a, b}}, {weight, {b, a, b, a}}, {weight, {b, b, a, a}}

// Gauss's, Radon's and Walkington's.
static const RulePoint ON_SEGMENT[] = {
    {4.0 / 9, {0.5, 0.5}},
    {5.0 / 18, {0.11270166537925831148, 0.88729833462074168852}},
    {5.0 / 18, {0.88729833462074168852, 0.11270166537925831148}}};
static const RulePoint ON_TRIANGLE[] = {
    {0.225, {1.0 / 3, 1.0 / 3, 1.0 / 3}},
    THREE(0.12593918054482715260, 0.10128650732345633880),
    THREE(0.13239415278850618074, 0.47014206410511508977)};
static const RulePoint ON_TET[] = {
    FOUR(0.11268792571801585080, 0.31088591926330060980),
    FOUR(0.07349304311636194954, 0.09273525031089122640),
    SIX(0.04254602077708146644, 0.04550370412564964949, 0.45449629587435035051)};
// clang-format on

Rule quintic_rule(int dimension) {
    return dimension == SEGMENTS    ? (Rule){COUNT_OF(ON_SEGMENT), ON_SEGMENT}
           : dimension == TRIANGLES ? (Rule){COUNT_OF(ON_TRIANGLE), ON_TRIANGLE}
                                    : (Rule){COUNT_OF(ON_TET), ON_TET};
}

void curved_weights(int dimension, const double *l, double *weights) {
    for (int i = 0; i <= dimension; i++)
        weights[i] = l[i] * (2 * l[i] - 1);
    for (int e = 0; e < mid_edge_count(dimension); e++)
        weights[dimension + 1 + e] = 4 * l[EDGE_ENDS[e][0]] * l[EDGE_ENDS[e][1]];
}

void curved_slopes(int dimension, const double *l, const Vec3 *nodes, Vec3 *slopes) {
    for (int i = 0; i <= dimension; i++)
        slopes[i] = scale(4 * l[i] - 1, sub(nodes[i], nodes[0]));
    for (int e = 0; e < mid_edge_count(dimension); e++) {
        const Vec3 middle = sub(nodes[dimension + 1 + e], nodes[0]);
        const int i = EDGE_ENDS[e][0], j = EDGE_ENDS[e][1];
        slopes[i] = add_scaled(slopes[i], 4 * l[j], middle);
        slopes[j] = add_scaled(slopes[j], 4 * l[i], middle);
    }
}

static double tangent_size(int dimension, const double *l, const Vec3 *nodes) {
    Vec3 slopes[4] = {0};
    curved_slopes(dimension, l, nodes, slopes);
    return simplex_size(slopes, IN_ORDER, dimension);
}

double curved_size(int dimension, const Vec3 *nodes) {
    const Rule rule = quintic_rule(dimension);
    double size = 0;
    for (const RulePoint *point = rule.points; point < rule.points + rule.count; point++)
        size += point->weight * tangent_size(dimension, point->at, nodes);
    return size;
}

// Each shape function, to the first or second power.
static void integrate_weights(int dimension, const Vec3 *nodes, bool squared, double *shares) {
    const Rule rule = quintic_rule(dimension);
    for (int n = 0; n < curved_node_count(dimension); n++)
        shares[n] = 0;
    for (const RulePoint *point = rule.points; point < rule.points + rule.count; point++) {
        double weights[CURVED_TET_NODES] = {0};
        curved_weights(dimension, point->at, weights);
        const double size = point->weight * tangent_size(dimension, point->at, nodes);
        for (int n = 0; n < curved_node_count(dimension); n++)
            shares[n] += size * weights[n] * (squared ? weights[n] : 1);
    }
}

void curved_shares(int dimension, const Vec3 *nodes, double *shares) {
    integrate_weights(dimension, nodes, false, shares);
}

void curved_lumps(const Vec3 *nodes, double *shares) {
    integrate_weights(TETS, nodes, true, shares);
    double sum = 0;
    for (int n = 0; n < CURVED_TET_NODES; n++)
        sum += shares[n];
    const double factor = curved_size(TETS, nodes) / sum;
    for (int n = 0; n < CURVED_TET_NODES; n++)
        shares[n] *= factor;
}

void curved_overlaps(const Vec3 *nodes, double overlaps[CURVED_TET_NODES][CURVED_TET_NODES]) {
    for (int m = 0; m < CURVED_TET_NODES; m++)
        for (int n = 0; n < CURVED_TET_NODES; n++)
            overlaps[m][n] = 0;
    for (const RulePoint *point = ON_TET; point < ON_TET + COUNT_OF(ON_TET); point++) {
        double weights[CURVED_TET_NODES];
        curved_weights(TETS, point->at, weights);
        const double size = point->weight * tangent_size(TETS, point->at, nodes);
        for (int m = 0; m < CURVED_TET_NODES; m++)
            for (int n = 0; n < CURVED_TET_NODES; n++)
                overlaps[m][n] += size * (weights[m] * weights[n]);
    }
}

static Vec3 point_at(const Vec3 *nodes, const double *l) {
    double weights[CURVED_TET_NODES];
    curved_weights(TETS, l, weights);
    Vec3 way = vec3(0, 0, 0);
    for (int n = 1; n < CURVED_TET_NODES; n++)
        way = add_scaled(way, weights[n], sub(nodes[n], nodes[0]));
    return add(nodes[0], way);
}

// Each column of the Jacobian is a mean of its values at the four corners, so the determinant is a
// mean of the 64 that those make.
static bool is_surely_unfolded(const Vec3 *nodes) {
    Vec3 columns[3][4];
    for (int corner = 0; corner < 4; corner++) {
        Vec3 slopes[4];
        curved_slopes(TETS, (double[]){corner == 0, corner == 1, corner == 2, corner == 3}, nodes,
                      slopes);
        for (int c = 0; c < 3; c++)
            columns[c][corner] = sub(slopes[c + 1], slopes[0]);
    }
    for (int k = 0; k < 64; k++)
        if (!(dot(columns[0][k % 4], cross(columns[1][k / 4 % 4], columns[2][k / 16])) > 0))
            return false;
    return true;
}

// A Jacobian that only touches zero is allowed, as at the tip of a quarter-point element.
bool curved_tet_folds(const Vec3 *nodes, Vec3 *spot) {
    enum { SAMPLES = 16 }; // along an edge
    if (is_surely_unfolded(nodes))
        return false;
    const double allowed = -1e-6 * fabs(simplex_size(nodes, IN_ORDER, TETS));
    double least = allowed;
    for (int i = 0; i <= SAMPLES; i++)
        for (int j = 0; i + j <= SAMPLES; j++)
            for (int k = 0; i + j + k <= SAMPLES; k++) {
                const double step = 1.0 / SAMPLES;
                const double l[] = {1 - step * (i + j + k), step * i, step * j, step * k};
                const double size = tangent_size(TETS, l, nodes);
                if (size < least)
                    *spot = point_at(nodes, l);
                least = fmin(least, size);
            }
    return least < allowed;
}

// Gauss and Newton's method: the nearest point of the tangent tet, again and again.
Nearest nearest_in_curved_tet(const Vec3 *nodes, Vec3 point) {
    enum { ROUNDS = 8 };
    Nearest nearest = nearest_in_simplex(nodes, 4, point);
    for (int round = 0; round < ROUNDS; round++) {
        Vec3 corners[4], shift = point_at(nodes, nearest.weights);
        curved_slopes(TETS, nearest.weights, nodes, corners);
        for (int k = 0; k < 4; k++)
            shift = add_scaled(shift, -nearest.weights[k], corners[k]);
        nearest = nearest_in_simplex(corners, 4, sub(point, shift));
    }
    nearest.distance = norm(sub(point, point_at(nodes, nearest.weights)));
    return nearest;
}
