#include "contact/barrier/shares.h"

static const double LEAST_SHARE = 1e-3;
// The sine of the slant at which a face has faded out, and the share of an edge over which it does.
static const double FULL_SLANT = 0.2, EDGE_MARGIN = 0.125;

static double slant_to_face(const Vec3 *face, Vec3 normal) {
    const Vec3 up = cross(sub(face[1], face[0]), sub(face[2], face[0]));
    return dot(up, up) > 0 ? norm(cross(up, normal)) / norm(up) : 1;
}

static double fade_with_slant(double slant) {
    return fmax(1 - slant / FULL_SLANT, 0);
}

// Whether the closest point of the one's triangle is also a point of the other's.
static bool shares_closest(const Points *points, const Candidate *one, const Closest *closest,
                           const Candidate *other) {
    for (int k = 1; k < 4; k++) {
        const GlobalId id = points->traits[one->corners[k]].id;
        if (closest->weights[k] != 0 && id != points->traits[other->corners[1]].id &&
            id != points->traits[other->corners[2]].id &&
            id != points->traits[other->corners[3]].id)
            return false;
    }
    return true;
}

static bool comes_before(const Points *points, const Candidate *one, const Candidate *other) {
    for (int k = 1; k < 4; k++) {
        const GlobalId left = points->traits[one->corners[k]].id;
        const GlobalId right = points->traits[other->corners[k]].id;
        if (left != right)
            return left < right;
    }
    return false;
}

// Of the triangles that share the edge or corner which is closest to a vertex, the one that faces
// the vertex best takes all. If any has a closer point, it faces it better too.
static double vertex_share(const Nearby *nearby, const double *times, Index c, const Vec3 *corners,
                           const Closest *closest) {
    const Points *points = nearby->points;
    const Candidate *one = &nearby->candidates[c];
    if (is_within_both(closest))
        return 1;
    const double slant = slant_to_face(corners + 1, closest->normal);
    for (Index k = nearby->first[one->corners[0]]; k < nearby->first[one->corners[0] + 1]; k++) {
        const Candidate *other = &nearby->candidates[k];
        if (k == c || times[k] > 1 || other->pairing.split != 1 || other->pairing.count != 4 ||
            !shares_closest(points, one, closest, other))
            continue;
        Vec3 theirs[4];
        candidate_corners(points, other, points->end, theirs);
        const Closest rival = closest_points(other->pairing, theirs);
        const double their_slant = slant_to_face(theirs + 1, rival.normal);
        if (rival.distance < (1 - 1e-9) * closest->distance || their_slant < slant ||
            (their_slant == slant && comes_before(points, other, one)))
            return fade_with_slant(slant);
    }
    return 1;
}

double most_share(Pairing pairing, const Vec3 *corners, Range range) {
    if (pairing.split != 2)
        return 1;
    const Vec3 a = sub(corners[1], corners[0]), b = sub(corners[3], corners[2]), up = cross(a, b);
    const double spread = dot(up, up) / fmax(dot(a, a), dot(b, b));
    const double span = 2 * (range.thickness + range.width);
    return fmax(fmin(spread / (span * span), 1), LEAST_SHARE);
}

// At an end of either edge a vertex takes over.
static double edge_share(const Vec3 *corners, const Closest *closest, Range range) {
    const double *w = closest->weights;
    const double ends =
        fmin(fmin(w[0], w[1]) / EDGE_MARGIN, 1) * fmin(fmin(-w[2], -w[3]) / EDGE_MARGIN, 1);
    return ends == 0 ? 0 : fmax(ends * most_share((Pairing){2, 4}, corners, range), LEAST_SHARE);
}

// How steeply the way from one point to another comes nearer to what lies against `normal`.
static double descent(const Points *points, Index from, Index to, Vec3 normal) {
    return -dot(normal, normalized(points_between(points, points->end, from, to)));
}

// A vertex against a rod's segment. Where one of its own edges leads closer, that takes over. Of
// two segments that share the closest point, the one that faces it best takes all, as with
// triangles.
static double share_on_rod(const Nearby *nearby, const double *times, Index c, const Vec3 *corners,
                           const Closest *closest) {
    const Points *points = nearby->points;
    const Index *own = nearby->candidates[c].corners;
    const Buckets *fans = &points->surface->fans;
    double slant = 0;
    for (Index k = fans->first[own[0]]; k < fans->first[own[0] + 1]; k++)
        slant = fmax(slant, descent(points, own[0], fans->values[k], closest->normal));
    const double share = fmax(fade_with_slant(slant), LEAST_SHARE);
    if (closest->weights[1] != 0 && closest->weights[2] != 0)
        return share;
    const GlobalId end = points->traits[own[closest->weights[1] != 0 ? 1 : 2]].id;
    slant = fabs(dot(closest->normal, normalized(sub(corners[2], corners[1]))));
    for (Index k = nearby->first[own[0]]; k < nearby->first[own[0] + 1]; k++) {
        const Candidate *other = &nearby->candidates[k];
        if (k == c || times[k] > 1 || other->pairing.split != 1 || other->pairing.count != 3)
            continue;
        for (int at = 1; at < 3; at++)
            if (points->traits[other->corners[at]].id == end &&
                descent(points, other->corners[3 - at], other->corners[at], closest->normal) >
                    -slant)
                return share * fade_with_slant(slant);
    }
    return share;
}

// A rod's segment against a vertex of an obstacle. The rod's vertices take over at its ends, and
// the obstacle's edges where they lead closer.
static double share_on_tip(const Nearby *nearby, const double *times, Index c,
                           const Closest *closest) {
    const Index *own = nearby->candidates[c].corners;
    if (closest->weights[0] == 0 || closest->weights[1] == 0)
        return 0;
    double slant = 0;
    for (Index k = nearby->first[own[0]]; k < nearby->first[own[0] + 1]; k++) {
        const Candidate *other = &nearby->candidates[k];
        if (times[k] > 1 || other->pairing.split != 2 || other->pairing.count != 4 ||
            other->corners[1] != own[1])
            continue;
        for (int at = 2; at < 4; at++)
            if (other->corners[at] == own[2])
                slant = fmax(slant, descent(nearby->points, other->corners[5 - at], own[2],
                                            closest->normal));
    }
    return fmax(fade_with_slant(slant), LEAST_SHARE);
}

double pair_share(const Nearby *nearby, const double *times, Index c, const Vec3 *corners,
                  const Closest *closest, Range range) {
    const Pairing pairing = nearby->candidates[c].pairing;
    if (range.radius > 0 && (pairing.count < 4 || pairing.split == 3))
        return 1;
    if (pairing.count < 4)
        return pairing.split == 1 ? share_on_rod(nearby, times, c, corners, closest)
                                  : share_on_tip(nearby, times, c, closest);
    if (pairing.split == 3)
        return fmax(fade_with_slant(slant_to_face(corners, closest->normal)), LEAST_SHARE);
    return pairing.split == 2 ? edge_share(corners, closest, range)
                              : vertex_share(nearby, times, c, corners, closest);
}
