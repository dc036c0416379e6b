#include "contact/barrier/detours.h"

#include "geometry/sweep.h"

// A vertex's triangles are ten pads wide. Only a step in which one goes several of those is looked
// at.
static const double FAR_BEHIND = 10, LONG_WAY = 40;

static bool goes_a_long_way(const Points *points) {
    const Elements *vertices = &points->surface->own[POINTS];
    double finest = INFINITY;
    for (Index v = 0; v < vertices->count; v++) {
        const Index node = vertices->corners[v];
        finest = fmin(finest, points->traits[node].pad);
        if (norm(sub(points->end[node], points->start[node])) > LONG_WAY * points->traits[node].pad)
            return true;
    }
    for (Index point = -points->surface->obstacle_points; point < 0; point++)
        if (norm(sub(points->end[point], points->start[point])) > LONG_WAY * finest)
            return true;
    return false;
}

static bool ends_far_behind(const Points *points, const Candidate *candidate) {
    if (candidate->pairing.count < 4 || candidate->pairing.split == 2)
        return false;
    Vec3 from[4], to[4];
    candidate_corners(points, candidate, points->start, from);
    candidate_corners(points, candidate, points->end, to);
    Closest closest = closest_points(candidate->pairing, from);
    const double enough = 1e-3 * fmin(closest.distance, candidate->range.width);
    return sweep(candidate->pairing, from, to, 0, enough, &closest) < 1 &&
           linear_distance(points, candidate, &closest, points->end) <
               -FAR_BEHIND * points->traits[candidate->corners[0]].pad;
}

bool find_detour(Contact *contact) {
    const Team *team = contact->model->team;
    Points *points = contact_points(contact);
    if (!contact->was_blocked || !team_any(team, goes_a_long_way(points)))
        return false;
    points_return_to_start(points);
    nearby_expect(contact->nearby, points->start);
    if (!nearby_update(contact->nearby))
        return true;
    bool found = false;
    for (Index c = 0; c < contact->nearby->count && !found; c++)
        found = ends_far_behind(contact_points(contact), &contact->nearby->candidates[c]);
    return team_any(team, found);
}
