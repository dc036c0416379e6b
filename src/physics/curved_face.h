// A face of a quadratic tet that a load acts on. Its first constants lead from node 0 to the other
// five, at rest.
#pragma once

#include "mesh/curved.h"
#include "physics/kernel.h"

enum { CURVED_FACE_CONSTANTS = 3 * (CURVED_FACE_NODES - 1) };

void curved_face_prepare(const double *parameters, const RestShape *rest, double *constants);

// The face as it is now, at one point of a rule.
typedef struct {
    double weights[CURVED_FACE_NODES];   // of the nodes
    double slopes[CURVED_FACE_NODES][2]; // of those, towards corner 1 and corner 2
    WideVec normal;                      // as long as twice the area of the tangent triangle
    WideVec sides[CURVED_FACE_NODES];    // the normal changes with node n by [sides[n]]×
} FacePoint;

// Gives the point's weight in the rule, and 0 after the last.
double curved_face_point(const Batch *batch, int k, FacePoint *point);

// Adds to the symmetric part of a tangent its block for node m's gradient by node n.
ALWAYS_INLINE void add_symmetric_part(Blocks *blocks, int m, int n, WideMat block) {
    if (m <= n)
        blocks->at[m][n] = mat_add_scaled(blocks->at[m][n], wide(0.5), block);
    if (n <= m)
        blocks->at[n][m] = mat_add_scaled(blocks->at[n][m], wide(0.5), mat_transpose(block));
}

// A load's gradient, from what `push` gives at each point, times the point's weight in the rule.
ALWAYS_INLINE void curved_face_gradient(const Batch *batch,
                                        WideVec (*push)(const Batch *, const FacePoint *,
                                                        double weight),
                                        WideVec *gradient) {
    for (int n = 0; n < CURVED_FACE_NODES; n++)
        gradient[n] = (WideVec){0};
    FacePoint point;
    double weight;
    for (int k = 0; (weight = curved_face_point(batch, k, &point)) > 0; k++) {
        const WideVec part = push(batch, &point, weight);
        for (int n = 0; n < CURVED_FACE_NODES; n++)
            gradient[n] = wide_add_scaled(gradient[n], wide(point.weights[n]), part);
    }
}
