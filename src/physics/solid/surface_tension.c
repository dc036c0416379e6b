#include "physics/solid/surface_tension.h"

#include "physics/curved_face.h"
#include "physics/face.h"

// A flat face is its own tangent triangle, and needs one point.
static double point_of(const Batch *batch, int k, FacePoint *point) {
    if (batch->kernel->nodes == CURVED_FACE_NODES)
        return curved_face_point(batch, k, point);
    const WideVec a = face_edge(batch, 1), b = face_edge(batch, 2);
    *point = (FacePoint){.slopes = {{-1, -1}, {1, 0}, {0, 1}},
                         .normal = wide_cross(a, b),
                         .sides = {wide_sub(b, a), wide_scale(wide(-1), b), a}};
    return k == 0;
}

// The last constant is the area at rest.
static void flat_prepare(const double *parameters, const RestShape *rest, double *constants) {
    face_prepare(parameters, rest, constants);
    constants[6] = simplex_size(rest->at, (Index[]){0, 1, 2}, TRIANGLES);
}

static void curved_prepare(const double *parameters, const RestShape *rest, double *constants) {
    curved_face_prepare(parameters, rest, constants);
    constants[CURVED_FACE_CONSTANTS] = curved_size(TRIANGLES, rest->at);
}

static Wide tension_gradient(const Batch *batch, WideVec *gradient) {
    const int nodes = batch->kernel->nodes;
    for (int n = 0; n < nodes; n++)
        gradient[n] = (WideVec){0};
    Wide area = wide(0);
    FacePoint point;
    double weight;
    for (int k = 0; (weight = point_of(batch, k, &point) / 2) > 0; k++) {
        const Wide length = wide_norm(point.normal);
        area += weight * length;
        for (int n = 0; n < nodes; n++)
            gradient[n] = wide_add_scaled(gradient[n], batch->parameters[0] * weight / length,
                                          wide_cross(point.normal, point.sides[n]));
    }
    return batch->parameters[0] * (area - batch->constants[batch->kernel->constant_count - 1]);
}

// A move along the normal tilts the face, which adds area: (eₘ·eₙ) n nᵀ/|N|, and that is convex.
// Moves within the face add the rest.
static void tension_hessian(const Batch *batch, bool convex, Blocks *blocks) {
    const int nodes = batch->kernel->nodes;
    clear_blocks(nodes, blocks);
    FacePoint point;
    double weight;
    for (int k = 0; (weight = point_of(batch, k, &point) / 2) > 0; k++) {
        const Wide length = wide_norm(point.normal), share = wide(batch->parameters[0] * weight);
        const WideVec normal = wide_scale(1 / length, point.normal);
        for (int m = 0; m < nodes; m++)
            for (int n = m; n < nodes; n++) {
                const double *a = point.slopes[m], *b = point.slopes[n];
                const Wide tilt = share * wide_dot(point.sides[m], point.sides[n]) / length;
                WideMat *block = &blocks->at[m][n];
                *block = mat_add_outer(*block, wide_scale(tilt, normal), normal);
                if (!convex)
                    *block = mat_add_scaled(*block, share * (a[1] * b[0] - a[0] * b[1]),
                                            mat_cross(normal));
            }
    }
}

const Kernel surface_tension_kernel = {3, 7, flat_prepare, FUNCTIONS(tension)};
const Kernel curved_surface_tension_kernel = {CURVED_FACE_NODES, CURVED_FACE_CONSTANTS + 1,
                                              curved_prepare, FUNCTIONS(tension)};
