#include "meshing/lift.h"

#include "meshing/measures.h"

enum { MOST_PASSES = 4 };

static const double ALLOWED_ERROR = 0.005, AIM = 0.004; // shares of the volume
static const double MOST_GAPS = 2;                      // that a vertex moves by
static const double NO_GAP = 1e-5;                      // in edges: an STL file's round-off
static const double ROUND_ENOUGH = 0.45;

// Of a vertex's triangles on the skin.
typedef struct {
    Vec3 area;   // a third of each: the gradient of the volume
    double lost; // a third of the volume between each and the surface
    int curved;  // those that leave a gap, less those that do not
} Share;

static double volume_of(const Tets *tets) {
    double volume = 0;
    for (Index t = 0; t < tets->cells.count; t++)
        if (!is_free(tets, t)) {
            Vec3 at[4];
            gather_points(tets, tets->cells.items[t].corners, at);
            volume += six_volumes(at) / 6;
        }
    return volume;
}

// Under a paraboloid the mean gap is 3/4 of that at the centroid.
static void share_out_face(const Tets *tets, const Shape *shape, const Tet *tet, int face,
                           Share *shares) {
    Vec3 at[3];
    for (int k = 0; k < 3; k++)
        at[k] = tets_point(tets, tet->corners[FACE_CORNERS[face][k]]);
    const Vec3 area = scale(0.5, cross(sub(at[1], at[0]), sub(at[2], at[0])));
    const Vec3 centroid = scale(1.0 / 3, add(add(at[0], at[1]), at[2]));
    const double edge = 1.5 * sqrt(norm(area));
    Vec3 nearest = centroid;
    shape_project(shape, (Home){~tet->across[face], NONE, area}, edge, &nearest);
    const Vec3 gap = sub(nearest, centroid);
    for (int k = 0; k < 3; k++) {
        Share *share = &shares[tet->corners[FACE_CORNERS[face][k]]];
        share->area = add_scaled(share->area, 1.0 / 3, area);
        share->lost += dot(gap, area) / 4;
        share->curved += norm(gap) > NO_GAP * edge ? 1 : -1;
    }
}

static double least_roundness(const Tets *tets) {
    double least = 1;
    for (Index n = 0; n < tets->cavity.count; n++) {
        Vec3 at[4];
        gather_points(tets, tets->cells.items[tets->cavity.items[n]].corners, at);
        least = fmin(least, roundness(at));
    }
    return least;
}

static void try_lift(Tets *tets, Index v, Vec3 move) {
    Vec3 *point = &tets->vertices.items[v].point, old = *point;
    cavity_round_vertex(tets, v);
    const double before = least_roundness(tets);
    *point = add(old, move);
    if (!(least_roundness(tets) >= fmin(before, ROUND_ENOUGH)))
        *point = old;
}

// Plane faces, curves and corners stay exact.
double lift_skin(Tets *tets, const Shape *shape) {
    const double first_error = volume_of(tets) / shape->volume - 1;
    if (fabs(first_error) <= ALLOWED_ERROR)
        return first_error;
    Scope *scratch = scope_open(tets->scope);
    Share *shares = NEW(scratch, Share, tets->vertices.count);
    for (Index t = 0; t < tets->cells.count; t++)
        for (int face = 0; face < 4 && !is_free(tets, t); face++)
            if (tets->cells.items[t].across[face] < 0)
                share_out_face(tets, shape, &tets->cells.items[t], face, shares);
    double at_hand = 0;
    for (Index v = 0; v < tets->vertices.count; v++) {
        if (tets->vertices.items[v].standing != ON_PATCH || shares[v].curved <= 0 ||
            shares[v].lost * first_error > 0)
            shares[v].lost = 0;
        at_hand += shares[v].lost;
    }
    double error = first_error, gaps = 0;
    for (int pass = 0; pass < MOST_PASSES && fabs(error) > ALLOWED_ERROR && at_hand != 0; pass++) {
        const double wanted = (copysign(AIM, first_error) - error) * shape->volume / at_hand;
        const double step = fmin(wanted, MOST_GAPS - gaps);
        for (Index v = 0; v < tets->vertices.count; v++)
            if (shares[v].lost != 0)
                try_lift(tets, v,
                         scale(step * shares[v].lost / dot(shares[v].area, shares[v].area),
                               shares[v].area));
        gaps += step;
        error = volume_of(tets) / shape->volume - 1;
    }
    scope_close(scratch);
    return first_error;
}
