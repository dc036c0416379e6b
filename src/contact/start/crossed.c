#include "contact/start/crossed.h"

#include "base/harvest.h"

// Where all crosses all, a triangle stops after so many triangles of a body, and so many colliders.
enum { CROWD = 8, MOST_COLLIDERS = 4 };

typedef struct {
    const Survey *survey;
    double least_gap;
} Search;

// Of one triangle with one collider.
typedef struct {
    bool is_obstacle;
    int count;
    Vec3 first; // by x, y and z, whatever the order in which they are found
} Crossings;

static void add_crossing(Crossings *crossings, Vec3 point) {
    int axis = 0;
    while (axis < 2 && point.at[axis] == crossings->first.at[axis])
        axis++;
    if (crossings->count++ == 0 || point.at[axis] < crossings->first.at[axis])
        crossings->first = point;
}

static Vec3 point_of(const Vec3 *corners, const double *weights) {
    return add_scaled(add_scaled(scale(weights[0], corners[0]), weights[1], corners[1]), weights[2],
                      corners[2]);
}

static double perimeter(const Vec3 *at) {
    return norm(sub(at[1], at[0])) + norm(sub(at[2], at[1])) + norm(sub(at[0], at[2]));
}

// Of two bodies' triangles the smaller one reports, since its middle may have to stand for the
// place.
static bool examine(void *context, const Encounter *encounter) {
    Crossings *crossings = context;
    const TrianglePair *pair = &encounter->pair;
    if (!crossings->is_obstacle && perimeter(pair->at) > 1.01 * perimeter(pair->at + 3))
        return true;
    Vec3 point;
    Approach near[MOST_APPROACHES];
    if (triangles_pierce(pair, &point))
        add_crossing(crossings, point);
    else if (triangles_approach(pair, encounter->radius + encounter->slack, near) > 0)
        add_crossing(crossings, point_of(pair->at, near->weights));
    return crossings->is_obstacle || crossings->count < CROWD;
}

static void examine_tile(const void *context, Index triangle, Basket *basket) {
    const Search *search = context;
    const Survey *survey = search->survey;
    const Tile tile = survey_tile(survey, triangle);
    const Buckets others = survey->others;
    int crossed = 0;
    for (Index k = others.first[tile.collider];
         k < others.first[tile.collider + 1] && crossed < MOST_COLLIDERS; k++) {
        const int other = others.values[k];
        const double slack = search->least_gap * tile_slack(&tile, other);
        Crossings crossings = {survey->colliders[other].obstacle != NULL};
        for (int wall = 0; wall < tile_wall_count(&tile, other); wall++)
            for (int corner = 0; corner < 3; corner++)
                if (tile_clearance(&tile, corner, other, wall).distance <= slack)
                    add_crossing(&crossings, tile.at[corner]);
        tile_visit(&tile, other, slack, examine, &crossings);
        if (crossings.count == 0)
            continue;
        if (!crossings.is_obstacle && crossings.count == CROWD)
            crossings.first = point_of(tile.at, (double[]){1.0 / 3, 1.0 / 3, 1.0 / 3});
        Fault *fault = basket_add(basket);
        *fault = fault_at(FAULT_CROSSING, tile.collider, other, add(tile.origin, crossings.first));
        for (int corner = 0; corner < 3; corner++)
            fault->ids[corner] = survey->points->traits[tile.corners[corner]].id;
        crossed += !crossings.is_obstacle;
    }
}

void find_crossings(Scope *scope, const Survey *survey, double least_gap, Faults *places) {
    Scope *scratch = scope_open(scope);
    const Harvest faults = parallel_harvest(scratch, survey->model->team->threads,
                                            survey->points->surface->tiles.count, sizeof(Fault),
                                            INT32_MAX, examine_tile, &(Search){survey, least_gap});
    places_add(scope, survey->model, faults.items, faults.count, places);
    scope_close(scratch);
}
