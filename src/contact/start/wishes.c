#include "contact/start/wishes.h"

// A step goes so many lengths along each direction, which clears an overlap of one length in two
// rounds. It is no longer than the second figure.
static const double STRIDE = 1.5, LONGEST_STRIDE = 4.5;
// Directions that the wishes span by less than this are left alone.
static const double DAMPING = 0.01;

Vec3 wish_rounded(Vec3 direction) {
    for (int axis = 0; axis < 3; axis++)
        direction.at[axis] = round(direction.at[axis] * 0x1p12) * 0x1p-12;
    return direction;
}

void wishes_add(Wishes *wishes, Vec3 direction, double length) {
    const Vec3 n = wish_rounded(direction);
    wishes_join(wishes, &(Wishes){add_outer(diagonal(0), n, n), n, length});
}

void wishes_join(Wishes *wishes, const Wishes *more) {
    for (int i = 0; i < 3; i++)
        wishes->spread.row[i] = add(wishes->spread.row[i], more->spread.row[i]);
    wishes->sum = add(wishes->sum, more->sum);
    wishes->length = fmax(wishes->length, more->length);
}

// Least squares by iterated Tikhonov regularisation. The rows of a symmetric matrix's adjugate are
// the cross products of its own.
static Vec3 best_stride(const Wishes *wishes) {
    Mat3 damped, adjugate;
    for (int i = 0; i < 3; i++)
        damped.row[i] = add_scaled(wishes->spread.row[i], DAMPING, unit_axis(i));
    for (int i = 0; i < 3; i++)
        adjugate.row[i] = cross(damped.row[(i + 1) % 3], damped.row[(i + 2) % 3]);
    const double determinant = dot(damped.row[0], adjugate.row[0]);
    Vec3 way = vec3(0, 0, 0);
    for (int k = 0; k < 3; k++)
        way = scale(1 / determinant, apply(adjugate, add_scaled(wishes->sum, DAMPING, way)));
    return scale(fmin(STRIDE, LONGEST_STRIDE / norm(way)), way);
}

Ballot ballot_create(Scope *scope, const Halo *halo, const double *slack) {
    const Index count = halo->owned + halo->count;
    return (Ballot){halo, slack, NEW(scope, Wishes, count), NEW(scope, double, count),
                    NEW(scope, Vec3, count)};
}

void ballot_count(Ballot *ballot) {
    const Halo *halo = ballot->halo;
    for (Index node = 0; node < halo->owned + halo->count; node++) {
        ballot->lengths[node] = fmax(ballot->lengths[node], ballot->wishes[node].length);
        ballot->wishes[node].length = 0;
    }
    halo_collect(halo, 1, MPI_MAX, ballot->lengths);
    halo_collect(halo, sizeof(Wishes) / sizeof(double), MPI_SUM, (double *)ballot->wishes);
    for (Index node = halo->owned; node < halo->owned + halo->count; node++)
        ballot->wishes[node] = (Wishes){0};
    for (Index node = 0; node < halo->owned; node++)
        if (ballot->lengths[node] > 0)
            ballot->steps[node] = scale(fmin(ballot->lengths[node], ballot->slack[node]),
                                        best_stride(&ballot->wishes[node]));
    halo_share(halo, sizeof(Vec3), ballot->steps);
}
