#include "contact/penalty/edges.h"

// Square to both edges, and towards the first one's line.
static Vec3 between_lines(const Points *points, const Candidate *candidate, const Vec3 *u,
                          Vec3 *across) {
    Vec3 corners[4];
    candidate_corners(points, candidate, u, corners);
    *across = cross(corners[1], sub(corners[3], corners[2]));
    return scale(-dot(corners[2], *across), *across);
}

// Edges that turn through parallel change their lines' sides without meeting.
static bool have_passed(const Points *points, const Candidate *candidate, const Closest *closest) {
    Vec3 first, last;
    const Vec3 before = between_lines(points, candidate, points->start, &first);
    const Vec3 now = between_lines(points, candidate, points->end, &last);
    return dot(first, last) > 0.7 * norm(first) * norm(last) && dot(before, now) < 0 &&
           dot(closest->normal, candidate_closest(points, candidate, points->start).normal) < 0.5 &&
           dot(closest->normal, now) > 0.1 * norm(now);
}

Closest closest_from_own_side(const Points *points, const Candidate *candidate, const Vec3 *past) {
    Closest closest = candidate_closest(points, candidate, points->end);
    if (past ? dot(closest.normal, *past) > 0 : !have_passed(points, candidate, &closest))
        return closest;
    closest.normal = scale(-1, closest.normal);
    closest.distance = is_within_both(&closest) ? -closest.distance : INFINITY;
    return closest;
}
