#include "physics/solid/quadratic_tet.h"

#include "mesh/curved.h"
#include "physics/solid/tet.h"

// Point q has the barycentric coordinate FAR + NEARER for corner q, and FAR for the others.
static const double FAR = 0.13819660112501051518, NEARER = 0.44721359549995793928;
static const double MOST_BULK_PER_SHEAR = 20;

static double coordinate(int point, int corner) {
    return FAR + (point == corner) * NEARER;
}

void tet_point(int point, double l[4]) {
    for (int corner = 0; corner < 4; corner++)
        l[corner] = coordinate(point, corner);
}

// Not below μ, where λ would near 0 and the nonlinear laws lose their hold on a point's volume.
double bulk_at_points(Moduli moduli) {
    return fmin(bulk_modulus(moduli),
                fmax(MOST_BULK_PER_SHEAR * (1 - moduli.relaxing), 1) * moduli.mu);
}

double weight_at_node(int point, int node) {
    const int *ends = node < 4 ? (int[]){node, node} : EDGE_ENDS[node - 4];
    return (0.5 * ((ends[0] == point) + (ends[1] == point)) - FAR) / NEARER;
}

static void quadratic_prepare(const double *parameters, const RestShape *rest, double *constants) {
    for (int q = 0; q < TET_POINTS; q++, constants += TET_CONSTANTS) {
        RestShape tangent;
        double l[4];
        tet_point(q, l);
        curved_slopes(TETS, l, rest->at, tangent.at);
        tet_prepare(parameters, &tangent, constants);
        constants[TET_VOLUME] /= TET_POINTS;
    }
}

// A vector at each corner of each tangent tet.
typedef struct {
    WideVec at[TET_POINTS][4];
} AtPoints;

// ∂f/∂lᵢ = (4 lᵢ − 1) fᵢ + Σ 4 lⱼ fᵢⱼ
static void find_slopes(const WideVec *field, AtPoints *slopes) {
    WideVec values[CURVED_TET_NODES];
    for (int n = 0; n < CURVED_TET_NODES; n++)
        values[n] = wide_sub(field[n], field[0]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        WideVec common = wide_scale(wide(4 * FAR - 1), values[i]);
#pragma GCC unroll 3
        for (int k = 1; k < 4; k++)
            common = wide_add_scaled(common, wide(4 * FAR), values[NODE_BETWEEN[i][(i + k) % 4]]);
#pragma GCC unroll 4
        for (int q = 0; q < TET_POINTS; q++)
            slopes->at[q][i] =
                wide_add_scaled(common, wide(4 * NEARER), values[NODE_BETWEEN[i][q]]);
    }
}

// The transpose of that.
static void sum_at_nodes(const AtPoints *parts, WideVec *gradient) {
    WideVec sums[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sums[i] = wide_add(wide_add(parts->at[0][i], parts->at[1][i]),
                           wide_add(parts->at[2][i], parts->at[3][i]));
        gradient[i] = wide_add_scaled(wide_scale(wide(4 * FAR - 1), sums[i]), wide(4 * NEARER),
                                      parts->at[i][i]);
    }
#pragma GCC unroll 6
    for (int e = 0; e < TET_EDGES; e++) {
        const int i = EDGE_ENDS[e][0], j = EDGE_ENDS[e][1];
        gradient[4 + e] =
            wide_add_scaled(wide_scale(wide(4 * FAR), wide_add(sums[i], sums[j])), wide(4 * NEARER),
                            wide_add(parts->at[i][j], parts->at[j][i]));
    }
}

typedef struct {
    const Batch *whole;
    const Kernel *kernel; // of a linear tet
    double excess;        // of the bulk modulus, which acts on the mean
    AtPoints u, v;
    Batch point;
    Wide volume, dilatation;            // the mean, or for damping its rate
    WideVec swelling[CURVED_TET_NODES]; // the gradient of their product
} Points;

static const Batch *batch_at(Points *points, int q) {
    for (int i = 0; i < 4; i++)
        points->point.u[i] = points->u.at[q][i];
    for (int i = 0; i < 4 && points->kernel->reads_velocity; i++)
        points->point.v[i] = points->v.at[q][i];
    points->point.constants = points->whole->constants + TET_CONSTANTS * q;
    points->point.memory = points->whole->memory + points->kernel->memory_count * q;
    return &points->point;
}

static Wide sum_gradients(Points *points, WideVec *gradient) {
    AtPoints parts;
    Wide energy = wide(0);
    for (int q = 0; q < TET_POINTS; q++)
        energy += points->point.kernel->gradient(batch_at(points, q), parts.at[q]);
    sum_at_nodes(&parts, gradient);
    return energy;
}

// A material with no moduli and a unit of mean stress has its dilatation for its energy density.
static void measure_dilatation(Points *points) {
    const Batch *whole = points->whole;
    points->point.kernel = points->kernel->inner ? points->kernel->inner : points->kernel;
    points->point.moduli = (Moduli){0};
    points->point.mean_stress = wide(1);
    Wide sum = sum_gradients(points, points->swelling);
    for (int n = 1; n < CURVED_TET_NODES && points->kernel->reads_velocity; n++)
        sum += whole->damping * wide_dot(points->swelling[n], wide_sub(whole->v[n], whole->v[0]));
    points->volume = wide(0);
    for (int q = 0; q < TET_POINTS; q++)
        points->volume += whole->constants[TET_CONSTANTS * q + TET_VOLUME];
    points->dilatation = sum / points->volume;
}

static void open_points(const Batch *batch, Points *points) {
    points->whole = batch;
    points->kernel = batch->kernel->inner;
    find_slopes(batch->u, &points->u);
    if (points->kernel->reads_velocity)
        find_slopes(batch->v, &points->v);
    Batch *point = &points->point;
    point->damping = batch->damping;
    point->velocity_rate = batch->velocity_rate;
    point->step = batch->step;
    const Moduli moduli = batch->moduli;
    const double most = bulk_at_points(moduli);
    points->excess = bulk_modulus(moduli) - most;
    if (points->excess > 0)
        measure_dilatation(points);
    point->kernel = points->kernel;
    point->moduli = points->excess > 0 ? with_moduli(moduli, moduli.mu, most) : moduli;
    point->mean_stress = points->excess > 0 ? points->excess * points->dilatation : wide(0);
}

// The mean stress p has added V p θ to the energy, where V K/2 θ² is half of that.
static Wide quadratic_gradient(const Batch *batch, WideVec *gradient) {
    Points points;
    open_points(batch, &points);
    const Wide energy = sum_gradients(&points, gradient);
    if (points.kernel->reads_velocity)
        return wide(0);
    return points.excess > 0
               ? energy - points.volume * points.point.mean_stress * points.dilatation / 2
               : energy;
}

typedef struct {
    WideMat at[TET_POINTS][4][4];
} PointBlocks;

// The slopes that a node has a part in: one for a corner, and two for the middle of an edge.
typedef struct {
    int count, corners[2];
    double weights[2][TET_POINTS];
} Part;

static Part part_of(int node) {
    Part part = {1, {node}};
    if (node >= 4)
        part = (Part){2, {EDGE_ENDS[node - 4][0], EDGE_ENDS[node - 4][1]}};
    for (int k = 0; k < part.count; k++)
        for (int q = 0; q < TET_POINTS; q++)
            part.weights[k][q] =
                node < 4 ? 4 * coordinate(q, node) - 1 : 4 * coordinate(q, part.corners[1 - k]);
    return part;
}

ALWAYS_INLINE WideMat block_between(const PointBlocks *blocks, const Part *m, const Part *n) {
    WideMat sum = {0};
    for (int i = 0; i < m->count; i++)
        for (int j = 0; j < n->count; j++)
#pragma GCC unroll 4
            for (int q = 0; q < TET_POINTS; q++)
                sum = mat_add_scaled(sum, wide(m->weights[i][q] * n->weights[j][q]),
                                     blocks->at[q][m->corners[i]][n->corners[j]]);
    return sum;
}

static void quadratic_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    Points points;
    open_points(batch, &points);
    PointBlocks of_points;
    for (int q = 0; q < TET_POINTS; q++) {
        points.kernel->hessian(batch_at(&points, q), convex, blocks);
        for (int i = 0; i < 4; i++)
            for (int j = i; j < 4; j++) {
                mat_store(&of_points.at[q][j][i], mat_transpose(blocks->at[i][j]));
                mat_store(&of_points.at[q][i][j], blocks->at[i][j]);
            }
    }
    Part parts[CURVED_TET_NODES];
    for (int n = 0; n < CURVED_TET_NODES; n++)
        parts[n] = part_of(n);
    const double rate = points.kernel->reads_velocity ? batch->damping * batch->velocity_rate : 1;
    for (int m = 0; m < CURVED_TET_NODES; m++)
        for (int n = m; n < CURVED_TET_NODES; n++) {
            WideMat block = block_between(&of_points, &parts[m], &parts[n]);
            if (points.excess > 0)
                block = mat_add_outer(
                    block, wide_scale(rate * points.excess / points.volume, points.swelling[m]),
                    points.swelling[n]);
            mat_store(&blocks->at[m][n], block);
        }
}

void quadratic_stresses(const Batch *batch, WideMat stresses[TET_POINTS]) {
    Points points;
    open_points(batch, &points);
    for (int q = 0; q < TET_POINTS; q++)
        stresses[q] = points.kernel->tensors[TENSOR_STRESS](batch_at(&points, q));
}

static WideMat quadratic_stress(const Batch *batch) {
    WideMat stresses[TET_POINTS], mean = {0};
    quadratic_stresses(batch, stresses);
    for (int q = 0; q < TET_POINTS; q++)
        mean = mat_add_scaled(mean, wide(1.0 / TET_POINTS), stresses[q]);
    return mean;
}

static Wide quadratic_stretch(const Batch *batch) {
    Points points;
    open_points(batch, &points);
    Wide most = wide(-1);
    for (int q = 0; q < TET_POINTS; q++)
        most = wide_max(tet_strain(batch_at(&points, q)), most);
    return most;
}

static void quadratic_remember(const Batch *batch, Wide *memory) {
    Points points;
    open_points(batch, &points);
    for (int q = 0; q < TET_POINTS; q++)
        points.kernel->remember(batch_at(&points, q), memory + points.kernel->memory_count * q);
}

Kernel quadratic_kernel(const Kernel *linear) {
    return (Kernel){CURVED_TET_NODES,
                    TET_POINTS * linear->constant_count,
                    quadratic_prepare,
                    FUNCTIONS(quadratic),
                    .reads_velocity = linear->reads_velocity,
                    .tensors[TENSOR_STRESS] = quadratic_stress,
                    .stretch = linear->stretch ? quadratic_stretch : NULL,
                    .memory_count = TET_POINTS * linear->memory_count,
                    .remember = linear->remember ? quadratic_remember : NULL,
                    .inner = linear,
                    .prony = linear->prony};
}
