#include "physics/pressure.h"

#include "physics/face.h"

static Wide pressure_gradient(const Batch *batch, WideVec *gradient) {
    const WideVec twice_area = wide_cross(face_edge(batch, 1), face_edge(batch, 2));
    for (int n = 0; n < 3; n++)
        gradient[n] = wide_scale(batch->constants[PRESSURE_SHARES + n] / 2, twice_area);
    return wide(0);
}

// The area vector changes with node n by [dₙ]× / 2, dₙ being the edge opposite. So the tangent's
// symmetric part is [pₘ dₙ − pₙ dₘ]× / 4, of which nothing is convex.
static void pressure_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    clear_blocks(3, blocks);
    if (convex)
        return;
    const WideVec a = face_edge(batch, 1), b = face_edge(batch, 2);
    const WideVec opposite[3] = {wide_sub(b, a), wide_scale(wide(-1), b), a};
    const Wide *share = batch->constants + PRESSURE_SHARES;
    for (int m = 0; m < 3; m++)
        for (int n = m + 1; n < 3; n++)
            blocks->at[m][n] = mat_cross(
                wide_add_scaled(wide_scale(share[m] / 4, opposite[n]), -share[n] / 4, opposite[m]));
}

const Kernel pressure_kernel = {3, PRESSURE_SHARES + 3, face_prepare, FUNCTIONS(pressure)};

static Wide pressure_at(const Batch *batch, const FacePoint *point) {
    Wide pressure = wide(0);
    for (int n = 0; n < CURVED_FACE_NODES; n++)
        pressure += point->weights[n] * batch->constants[CURVED_FACE_CONSTANTS + n];
    return pressure;
}

static WideVec push_at(const Batch *batch, const FacePoint *point, double weight) {
    return wide_scale(weight / 2 * pressure_at(batch, point), point->normal);
}

static Wide curved_gradient(const Batch *batch, WideVec *gradient) {
    curved_face_gradient(batch, push_at, gradient);
    return wide(0);
}

static void curved_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    clear_blocks(CURVED_FACE_NODES, blocks);
    FacePoint point;
    double weight;
    for (int k = 0; !convex && (weight = curved_face_point(batch, k, &point)) > 0; k++) {
        const Wide share = weight / 2 * pressure_at(batch, &point);
        for (int m = 0; m < CURVED_FACE_NODES; m++)
            for (int n = 0; n < CURVED_FACE_NODES; n++)
                add_symmetric_part(blocks, m, n,
                                   mat_cross(wide_scale(share * point.weights[m], point.sides[n])));
    }
}

const Kernel curved_pressure_kernel = {CURVED_FACE_NODES, CURVED_FACE_CONSTANTS + CURVED_FACE_NODES,
                                       curved_face_prepare, FUNCTIONS(curved)};
