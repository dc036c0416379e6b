#include "physics/wind.h"

#include "physics/face.h"

// On a triangle with N twice the area's vector, and s = N·airspeed: drag/2 |s| s N/|N|².
ALWAYS_INLINE WideVec resistance(double drag, WideVec N, WideVec airspeed) {
    const Wide s = wide_dot(N, airspeed);
    return wide_scale(drag / 2 * wide_abs(s) * s / wide_dot(N, N), N);
}

// Its derivatives. The first damps, and is convex.
typedef struct {
    WideMat by_velocity, by_normal;
} Slopes;

ALWAYS_INLINE Slopes resistance_slopes(double drag, WideVec N, WideVec airspeed) {
    const Wide per_square = 1 / wide_dot(N, N), s = wide_dot(N, airspeed);
    const Wide factor = drag / 2 * per_square * wide_abs(s);
    const WideVec push = wide_scale(2 * factor, N);
    const WideVec tangential = wide_add_scaled(airspeed, -s * per_square, N);
    return (Slopes){mat_outer(push, N), mat_add_diagonal(mat_outer(push, tangential), factor * s)};
}

// A node's velocity through the air, whose own starts at constant `first`.
ALWAYS_INLINE WideVec airspeed(const Batch *batch, int first, int node) {
    return wide_sub(batch->v[node], constant_vector(batch, first + 3 * node));
}

static Wide wind_gradient(const Batch *batch, WideVec *gradient) {
    const WideVec N = wide_cross(face_edge(batch, 1), face_edge(batch, 2));
    for (int n = 0; n < 3; n++)
        gradient[n] = resistance(batch->parameters[0] / 3, N, airspeed(batch, WIND_VELOCITIES, n));
    return wide(0);
}

// N changes with node n by [eₙ]×, eₙ being the side opposite.
static void wind_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    const WideVec a = face_edge(batch, 1), b = face_edge(batch, 2), N = wide_cross(a, b);
    const WideVec sides[3] = {wide_sub(b, a), wide_scale(wide(-1), b), a};
    clear_blocks(3, blocks);
    for (int m = 0; m < 3; m++) {
        const Slopes slopes =
            resistance_slopes(batch->parameters[0] / 3, N, airspeed(batch, WIND_VELOCITIES, m));
        blocks->at[m][m] =
            mat_add_scaled(blocks->at[m][m], wide(batch->velocity_rate), slopes.by_velocity);
        for (int n = 0; n < 3 && !convex; n++)
            add_symmetric_part(blocks, m, n, mat_product(slopes.by_normal, mat_cross(sides[n])));
    }
}

const Kernel wind_kernel = {3, WIND_VELOCITIES + 9, face_prepare, FUNCTIONS(wind),
                            .reads_velocity = true};

static WideVec airspeed_at(const Batch *batch, const FacePoint *point) {
    WideVec speed = {0};
    for (int n = 0; n < CURVED_FACE_NODES; n++)
        speed = wide_add_scaled(speed, wide(point->weights[n]),
                                airspeed(batch, CURVED_FACE_CONSTANTS, n));
    return speed;
}

static WideVec push_at(const Batch *batch, const FacePoint *point, double weight) {
    return resistance(weight * batch->parameters[0], point->normal, airspeed_at(batch, point));
}

static Wide curved_gradient(const Batch *batch, WideVec *gradient) {
    curved_face_gradient(batch, push_at, gradient);
    return wide(0);
}

static void curved_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    clear_blocks(CURVED_FACE_NODES, blocks);
    FacePoint point;
    double weight;
    for (int k = 0; (weight = curved_face_point(batch, k, &point)) > 0; k++) {
        const Slopes slopes = resistance_slopes(weight * batch->parameters[0], point.normal,
                                                airspeed_at(batch, &point));
        for (int n = 0; n < CURVED_FACE_NODES; n++) {
            WideMat by_node =
                mat_scale(wide(batch->velocity_rate * point.weights[n]), slopes.by_velocity);
            if (!convex)
                by_node = mat_add_scaled(by_node, wide(1),
                                         mat_product(slopes.by_normal, mat_cross(point.sides[n])));
            for (int m = 0; m < CURVED_FACE_NODES; m++)
                add_symmetric_part(blocks, m, n, mat_scale(wide(point.weights[m]), by_node));
        }
    }
}

const Kernel curved_wind_kernel = {CURVED_FACE_NODES, CURVED_FACE_CONSTANTS + 3 * CURVED_FACE_NODES,
                                   curved_face_prepare, FUNCTIONS(curved), .reads_velocity = true};
