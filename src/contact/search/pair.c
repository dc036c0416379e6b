#include "contact/search/pair.h"

#include "contact/search/attachments.h"
#include "geometry/sweep.h"

// Whether a simplex is part of wholly prescribed tiles only.
static bool is_exempt(const Trait *traits, const Index *corners, int count) {
    bool all = true, any = false;
    for (int k = 0; k < count; k++) {
        all &= traits[corners[k]].is_prescribed;
        any |= traits[corners[k]].is_exempt;
    }
    return all && (any || count == 3 - traits[*corners].is_of_rod);
}

static bool are_of_one_part(const Trait *one, const Trait *other) {
    return one->collider == other->collider && one->part == other->part;
}

// Between two simplices of one strand, along it.
static double arc_between(const Trait *traits, const Index *corners, Pairing pairing) {
    double least = INFINITY;
    for (int a = 0; a < pairing.split; a++)
        for (int b = pairing.split; b < pairing.count; b++) {
            const double arc = fabs(traits[corners[a]].along - traits[corners[b]].along);
            const double round = traits[corners[a]].round;
            least = fmin(least, round > 0 ? fmin(arc, round - arc) : arc);
        }
    return least;
}

// A rod cannot bend so sharply as to touch itself within its thickness.
static bool are_inseparable(const Trait *traits, const Index *corners, Pairing pairing) {
    const Trait *first = &traits[corners[0]], *last = &traits[corners[pairing.split]];
    return are_of_one_part(first, last) &&
           (first->is_rigid || (first->is_of_rod && arc_between(traits, corners, pairing) <
                                                        first->reach + last->reach));
}

bool pair_may_touch(const Points *points, const Index *corners, Pairing pairing) {
    const Trait *traits = points->traits;
    for (int a = 0; a < pairing.split; a++)
        for (int b = pairing.split; b < pairing.count; b++)
            if (traits[corners[a]].id == traits[corners[b]].id)
                return false;
    return !are_inseparable(traits, corners, pairing) &&
           !(is_exempt(traits, corners, pairing.split) &&
             is_exempt(traits, corners + pairing.split, pairing.count - pairing.split)) &&
           scene_joins(points->surface->model->scene, traits[corners[0]].collider,
                       traits[corners[pairing.split]].collider);
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

// A mesh rests on a sphere or a capsule by its vertices, whose normals are steady. Its edges and
// faces only keep it from being pierced, and get half the width.
Range pair_full_range(const Points *points, const Index *corners, Pairing pairing) {
    const Trait *first = &points->traits[corners[0]],
                *last = &points->traits[corners[pairing.split]];
    double reach[2] = {0};
    for (int k = 0; k < pairing.count; k++)
        reach[k >= pairing.split] =
            larger(reach[k >= pairing.split], points->traits[corners[k]].reach);
    const double width = first->distance < last->distance ? first->distance : last->distance;
    return (Range){last->radius, reach[0] + reach[1],
                   last->radius > 0 && pairing.split > 1 ? width / 2 : width};
}

// The coils of a rod are no neighbours, however near they lie.
static bool are_neighbours(const Trait *traits, const Candidate *candidate) {
    const Trait *first = &traits[candidate->corners[0]];
    return are_of_one_part(first, &traits[candidate->corners[candidate->pairing.split]]) &&
           (!first->is_of_rod || arc_between(traits, candidate->corners, candidate->pairing) <
                                     4 * range_extent(candidate->range, 1));
}

static Vec3 position_at_start(const Scene *scene, const Trait *trait) {
    if (trait->collider >= scene->body_count)
        return trait->rest;
    return add(trait->rest,
               vector_value(&scene->bodies[trait->collider].initial.displacement, trait->rest, 0));
}

// At rest, or at the start.
static double first_distance(const Points *points, const Candidate *candidate, bool at_rest) {
    Vec3 corners[4];
    for (int k = 0; k < candidate->pairing.count; k++) {
        const Trait *trait = &points->traits[candidate->corners[k]];
        corners[k] =
            at_rest ? trait->rest : position_at_start(points->surface->model->scene, trait);
    }
    return closest_points(candidate->pairing, corners).distance - candidate->range.radius;
}

// Two folds of a cloth mostly lie so far apart in the mesh that one look shows it.
static bool rest_far_apart(const Trait *traits, const Candidate *candidate) {
    const Pairing pairing = candidate->pairing;
    Vec3 corners[4];
    for (int k = 0; k < pairing.count; k++)
        corners[k] = sub(traits[candidate->corners[k]].rest, traits[candidate->corners[0]].rest);
    const Vec3 way = scale(-1, corners[pairing.split]);
    return are_apart_along(pairing, corners, way,
                           2.001 * range_extent(candidate->range, 1) * norm(way));
}

// Neighbours in a mesh may be nearer at rest than it is thick. They get half their rest distance,
// but never nothing, as the sides of a slit that `initial` has opened would. So do neighbours by an
// attachment, by their distance at the start, but those that touch then do not meet at all.
static bool meet_with_room(const Points *points, Candidate *candidate) {
    const Trait *traits = points->traits;
    const Index *corners = candidate->corners;
    const Pairing pairing = candidate->pairing;
    const Range range = candidate->range;
    const bool are_near = are_neighbours(traits, candidate);
    if (!are_near && !are_attached(traits, corners, pairing.split, corners + pairing.split,
                                   pairing.count - pairing.split))
        return true;
    if (is_leaving(traits, corners, pairing.split, traits[corners[pairing.split]].collider) ||
        is_leaving(traits, corners + pairing.split, pairing.count - pairing.split,
                   traits[*corners].collider))
        return false;
    if (are_near && rest_far_apart(traits, candidate))
        return true;
    const double distance = first_distance(points, candidate, are_near),
                 full = range.thickness + range.width;
    if (full > 0)
        candidate->range = range_fitted(range, fmax(distance / 2, 1e-3 * range.width) / full);
    return are_near || distance > full + 1e-3 * traits[*corners].pad;
}

static bool stays_far(const Points *points, const Candidate *candidate) {
    const Pairing pairing = candidate->pairing;
    double pads[2] = {0};
    for (int k = 0; k < pairing.count; k++)
        pads[k >= pairing.split] =
            larger(pads[k >= pairing.split], points->traits[candidate->corners[k]].pad);
    const double near = range_extent(candidate->range, FOLLOWED_WIDTHS) + pads[0] + pads[1] +
                        depth_to_list(points, candidate->corners[0]);
    Vec3 from[4], to[4];
    candidate_corners(points, candidate, points->safe, from);
    candidate_corners(points, candidate, points->aim, to);
    Closest closest = closest_points(pairing, from);
    return sweep(pairing, from, to, near, near + pads[0] / 4, &closest) == 1;
}

bool candidate_comes_near(const Points *points, Candidate *candidate, bool is_near) {
    candidate->range = pair_full_range(points, candidate->corners, candidate->pairing);
    return (is_near || !stays_far(points, candidate)) && meet_with_room(points, candidate);
}
