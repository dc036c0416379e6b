#include "physics/curved_face.h"

#include "physics/face.h"

void curved_face_prepare(const double *parameters, const RestShape *rest, double *constants) {
    (void)parameters;
    for (int n = 1; n < CURVED_FACE_NODES; n++)
        store_vector(constants + 3 * (n - 1), sub(rest->at[n], rest->at[0]));
}

static double slope_by(const double *l, int node, int corner) {
    if (node < 3)
        return node == corner ? 4 * l[corner] - 1 : 0;
    const int *ends = EDGE_ENDS[node - 3];
    return ends[0] == corner ? 4 * l[ends[1]] : ends[1] == corner ? 4 * l[ends[0]] : 0;
}

double curved_face_point(const Batch *batch, int k, FacePoint *point) {
    const Rule rule = quintic_rule(TRIANGLES);
    if (k >= rule.count)
        return 0;
    const double *l = rule.points[k].at;
    curved_weights(TRIANGLES, l, point->weights);
    WideVec tangents[2] = {0};
    for (int n = 0; n < CURVED_FACE_NODES; n++)
        for (int way = 0; way < 2; way++) {
            point->slopes[n][way] = slope_by(l, n, 1 + way) - slope_by(l, n, 0);
            if (n > 0)
                tangents[way] = wide_add_scaled(tangents[way], wide(point->slopes[n][way]),
                                                face_edge(batch, n));
        }
    point->normal = wide_cross(tangents[0], tangents[1]);
    for (int n = 0; n < CURVED_FACE_NODES; n++)
        point->sides[n] = wide_add_scaled(wide_scale(wide(point->slopes[n][1]), tangents[0]),
                                          wide(-point->slopes[n][0]), tangents[1]);
    return rule.points[k].weight;
}
