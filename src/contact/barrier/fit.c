#include "contact/barrier/fit.h"

#include "contact/barrier/barrier.h"

// A hair less than there is, so that round-off raises no force.
static double room_in(Range range, double distance) {
    return (1 - 1e-6) * (distance - range.radius) / (range.thickness + range.width);
}

// A vertex right over a face of its own mesh is in another layer of it, and no neighbour.
static double room_of_pair(const Points *points, const Candidate *candidate) {
    const Closest closest = candidate_closest(points, candidate, points->end);
    const bool is_layered = candidate->pairing.split == 1 && is_within_both(&closest);
    return room_in(is_layered ? pair_full_range(points, candidate->corners, candidate->pairing)
                              : candidate->range,
                   closest.distance);
}

// To the nearest of an obstacle's walls that keep the node off, or infinite.
static double distance_to_walls(const Contact *contact, Index node, int o) {
    const Points *points = contact_points(contact);
    const Trait *trait = &points->traits[node];
    const Obstacle *obstacle = &contact->surface->obstacles[o];
    double distance = INFINITY;
    const Vec3 position = point_position(points, points->end, node);
    for (int wall = 0; wall < walls_against(contact->surface, trait, o); wall++)
        distance =
            fmin(distance, wall_clearance(obstacle, wall, &contact->to[o], position).distance);
    return distance;
}

static double room_at_walls(const Contact *contact, Index node) {
    const Range range = range_at_walls(&contact_points(contact)->traits[node]);
    double room = 1;
    for (int o = 0; o < contact->model->scene->obstacle_count; o++)
        room = fmin(room, room_in(range, distance_to_walls(contact, node, o)));
    return room;
}

// Of each owned node, up to 1.
static double *measure_room(Scope *scope, const Contact *contact) {
    const Points *points = contact_points(contact);
    double *rooms = NEW(scope, double, points->count);
    for (Index point = 0; point < points->count; point++)
        rooms[point] = 1;
    const Elements *vertices = &contact->surface->own[POINTS];
    for (Index v = 0; v < vertices->count; v++)
        rooms[vertices->corners[v]] = room_at_walls(contact, vertices->corners[v]);
    for (Index c = 0; c < contact->nearby->count; c++) {
        const Candidate *candidate = &contact->nearby->candidates[c];
        const double room = room_of_pair(points, candidate);
        for (int k = 0; k < candidate->pairing.count && candidate->corners[k] >= 0; k++)
            rooms[candidate->corners[k]] = fmin(rooms[candidate->corners[k]], room);
    }
    halo_collect(&points->halo, 1, MPI_MIN, rooms);
    return rooms;
}

static void refit(Contact *contact, double (*choose)(double, double)) {
    Scope *scratch = scope_open(contact->model->scope);
    const double *rooms = measure_room(scratch, contact);
    for (Index node = 0; node < contact->model->layout->owned; node++)
        contact->fit[node] = choose(contact->fit[node], rooms[node]);
    scope_close(scratch);
}

void fit_shrink(Contact *contact) {
    refit(contact, fmin);
}

void fit_regrow(Contact *contact) {
    bool is_shrunk = false;
    for (Index node = 0; node < contact->model->layout->owned; node++)
        is_shrunk |= contact->fit[node] < 1;
    if (team_any(contact->model->team, is_shrunk))
        refit(contact, fmax);
}

static Fault cramp(const Points *points, Index node, int other) {
    const Trait *trait = &points->traits[node];
    Fault fault =
        fault_at(FAULT_CRAMPED, trait->collider, other, point_position(points, points->end, node));
    fault.ids[0] = trait->id;
    return fault;
}

void fit_find_cramped(Scope *scope, const Contact *contact, Faults *places) {
    const Points *points = contact_points(contact);
    const Scene *scene = contact->model->scene;
    Faults faults = {0};
    const Elements *vertices = &contact->surface->own[POINTS];
    for (Index v = 0; v < vertices->count; v++) {
        const Index node = vertices->corners[v];
        const Range range = range_fitted(range_at_walls(&points->traits[node]), points->fit[node]);
        for (int o = 0; o < scene->obstacle_count; o++)
            if (distance_to_walls(contact, node, o) <= range.thickness)
                *APPEND(scope, faults) = cramp(points, node, obstacle_collider(scene, o));
    }
    for (Index c = 0; c < contact->nearby->count; c++) {
        const Candidate *candidate = &contact->nearby->candidates[c];
        const Index *corners = candidate->corners;
        if (candidate_closest(points, candidate, points->end).distance <=
            range_extent(candidate_range(points, candidate), 0))
            *APPEND(scope, faults) = cramp(
                points, corners[0], points->traits[corners[candidate->pairing.split]].collider);
    }
    places_add(scope, contact->model, faults.items, faults.count, places);
}
