// Checks of any kernel, on a batch with another stencil in each lane.
#pragma once

#include "check.h"

#include "physics/kernel.h"

static inline Vec3 random_vector(double size) {
    return vec3(random_between(-size, size), random_between(-size, size),
                random_between(-size, size));
}

static inline void set_lane(WideVec *vector, int lane, Vec3 value) {
    for (int i = 0; i < 3; i++)
        vector->at[i][lane] = value.at[i];
}

static inline Vec3 get_lane(const WideVec *vector, int lane) {
    return vec3(vector->at[0][lane], vector->at[1][lane], vector->at[2][lane]);
}

static inline Wide entry(const Blocks *blocks, int p, int q) {
    const int low = p / 3 <= q / 3 ? p : q, high = p + q - low;
    return blocks->at[low / 3][high / 3].row[low % 3].at[high % 3];
}

static inline void check_lanes(Wide actual, Wide expected, double tolerance) {
    for (int lane = 0; lane < LANES; lane++)
        CHECK_NEAR(actual[lane], expected[lane], tolerance * (1 + fabs(expected[lane])));
}

// Central differences of the energy and the gradient by unknown q, with dv/du as the batch says.
static inline Wide difference(const Kernel *kernel, Batch batch, int q, WideVec *slope) {
    const double step = 1e-6;
    WideVec gradient[2][MAX_NODES];
    Wide energy[2];
    for (int side = 0; side < 2; side++) {
        Batch moved = batch;
        moved.u[q / 3].at[q % 3] += side ? step : -step;
        moved.v[q / 3].at[q % 3] += (side ? step : -step) * batch.velocity_rate;
        energy[side] = kernel->gradient(&moved, gradient[side]);
    }
    for (int n = 0; n < kernel->nodes; n++)
        slope[n] = wide_scale(wide(0.5 / step), wide_sub(gradient[1][n], gradient[0][n]));
    return (energy[1] - energy[0]) * (0.5 / step);
}

static inline void check_derivatives(const Kernel *kernel, const Batch *batch, bool has_energy) {
    WideVec gradient[MAX_NODES], slope[MAX_NODES];
    Blocks blocks;
    kernel->gradient(batch, gradient);
    kernel->hessian(batch, false, &blocks);
    for (int q = 0; q < 3 * kernel->nodes; q++) {
        const Wide rate = difference(kernel, *batch, q, slope);
        if (has_energy)
            check_lanes(gradient[q / 3].at[q % 3], rate, 1e-7);
        for (int p = 0; p < 3 * kernel->nodes; p++)
            check_lanes(entry(&blocks, p, q), slope[p / 3].at[p % 3], 1e-7);
    }
}

// A load has no potential, and gives the symmetric part of its tangent.
static inline void check_symmetric_tangent(const Kernel *kernel, const Batch *batch) {
    WideVec slopes[3 * MAX_NODES][MAX_NODES];
    for (int q = 0; q < 3 * kernel->nodes; q++)
        difference(kernel, *batch, q, slopes[q]);
    Blocks blocks;
    kernel->hessian(batch, false, &blocks);
    for (int p = 0; p < 3 * kernel->nodes; p++)
        for (int q = 0; q < 3 * kernel->nodes; q++)
            check_lanes(entry(&blocks, p, q),
                        (slopes[q][p / 3].at[p % 3] + slopes[p][q / 3].at[q % 3]) / 2, 1e-7);
}

// Whether Cholesky's factorisation of the Hessian, shifted by round-off, exists.
static inline bool is_semidefinite(const Blocks *blocks, int size, int lane) {
    double factor[3 * MAX_NODES][3 * MAX_NODES];
    for (int p = 0; p < size; p++)
        for (int q = 0; q <= p; q++) {
            double sum = entry(blocks, p, q)[lane] + (p == q ? 1e-9 : 0);
            for (int k = 0; k < q; k++)
                sum -= factor[p][k] * factor[q][k];
            if (p == q && !(sum > 0))
                return false;
            factor[p][q] = p == q ? sqrt(sum) : sum / factor[q][q];
        }
    return true;
}

static inline void check_convex(const Kernel *kernel, const Batch *batch) {
    Blocks blocks;
    kernel->hessian(batch, true, &blocks);
    for (int lane = 0; lane < LANES; lane++)
        CHECK(is_semidefinite(&blocks, 3 * kernel->nodes, lane));
}
