#include "contact/start/plea.h"

enum { CROWD = 16 };
// A corner with less weight in a point that touches stays where it is.
static const double LEAST_WEIGHT = 0.1;

typedef struct {
    const Round *round;
    const Tile *tile;
    int other;
    int touches;
    Plea plea;
    Wishes unless_lying[3];
} Hearing;

static void wish_at(Wishes *corners, const Approach *approaches, int count, Vec3 way,
                    double slack) {
    for (int k = 0; k < 3; k++) {
        bool touches = false;
        for (int a = 0; a < count; a++)
            touches |= approaches[a].weights[k] > LEAST_WEIGHT;
        if (touches)
            wishes_add(&corners[k], way, slack);
    }
}

// Two solids overlap where their faces lie in each other and look the same way.
static bool solids_overlap(const Encounter *encounter) {
    const TrianglePair *pair = &encounter->pair;
    return dot(triangle_normal(pair->at), triangle_normal(pair->at + 3)) > 0.9 &&
           is_zero(triangles_part(pair, encounter->slack).way);
}

// Sheets with any gap between them are layers, and stay as they are.
static void leave_open_surface(Hearing *hearing, const Encounter *encounter,
                               const Approach *approaches, int count, double length) {
    const Survey *survey = hearing->tile->survey;
    const Collider *other = &survey->colliders[hearing->other];
    const Parting parting = triangles_part(&encounter->pair, encounter->slack);
    if (!is_zero(parting.way)) {
        wish_at(hearing->unless_lying, approaches, count, parting.way, length);
    } else if (other->obstacle) {
        const int o = hearing->other - survey->model->scene->body_count;
        const Index point = other->obstacle->cells[TRIANGLES].corners[3 * encounter->triangle];
        hearing->plea.state = LYING;
        hearing->plea.up = add_scaled(hearing->plea.up, hearing->round->uppers[o][point],
                                      wish_rounded(triangle_normal(encounter->pair.at + 3)));
    } else if (parting.gap <= GAP_PER_SLACK * encounter->slack) {
        hearing->plea.state = STUCK;
    }
}

static bool hear(void *context, const Encounter *encounter);

// A short cut through many copies in one place, of which a few triangles lie in this one and a
// dozen times as many touch it.
static bool is_stuck_at_middle(const Hearing *hearing) {
    Tile tile = *hearing->tile;
    const Vec3 middle = add_scaled(tile.origin, 1.0 / 3, add(tile.at[1], tile.at[2]));
    tile.box.at[0] = tile.box.at[1] = (Bounds){middle, middle};
    Hearing trial = {hearing->round, &tile, hearing->other, CROWD};
    tile_visit(&tile, trial.other, tile_slack(&tile, trial.other), hear, &trial);
    return trial.plea.state == STUCK;
}

static bool hear(void *context, const Encounter *encounter) {
    Hearing *hearing = context;
    Plea *plea = &hearing->plea;
    const Collider *colliders = hearing->tile->survey->colliders;
    const Collider *own = &colliders[hearing->tile->collider], *other = &colliders[hearing->other];
    const TrianglePair *pair = &encounter->pair;
    const double length = SLACK_PER_DISTANCE * other->distance;
    Approach near[MOST_APPROACHES];
    const int count = triangles_approach(pair, encounter->radius + encounter->slack, near);
    if (count == 0 && !triangles_pierce(pair, &(Vec3){0}))
        return true;
    if (count == 0 || (++hearing->touches == CROWD && is_stuck_at_middle(hearing)) ||
        (own->is_solid && other->is_solid && solids_overlap(encounter))) {
        plea->state = STUCK;
    } else if (encounter->radius > 0) {
        for (int a = 0; a < count; a++)
            if (near[a].distance < encounter->radius - 2 * encounter->slack)
                plea->state = STUCK;
            else
                wish_at(plea->corners, &near[a], 1, near[a].normal, length);
    } else if (own->is_solid) {
        wish_at(plea->corners, near, count, scale(-1, triangle_normal(pair->at)), length);
    } else if (other->obstacle && other->obstacle->is_closed) {
        wish_at(plea->corners, near, count, triangle_normal(pair->at + 3), length);
    } else if (!other->is_solid) {
        leave_open_surface(hearing, encounter, near, count, length);
    }
    return plea->state != STUCK;
}

static void hear_walls(Hearing *hearing) {
    const Tile *tile = hearing->tile;
    for (int wall = 0; wall < tile_wall_count(tile, hearing->other); wall++)
        for (int k = 0; k < 3; k++) {
            const Clearance clearance = tile_clearance(tile, k, hearing->other, wall);
            const double slack = tile->survey->slack[tile->corners[k]];
            hearing->touches += clearance.distance <= slack;
            if (fabs(clearance.distance) <= slack)
                wishes_add(&hearing->plea.corners[k], clearance.normal, slack);
        }
}

// What a triangle had found before it got stuck depends on the order, and is dropped.
void plead(const void *context, Index triangle, Basket *basket) {
    const Round *round = context;
    Tile tile = survey_tile(round->survey, triangle);
    for (int k = 0; k < 3; k++) // a clamped base has to lift the sides that stand on it
        tile.is_prescribed &= round->survey->points->traits[tile.corners[k]].is_exempt;
    const Buckets others = round->survey->others;
    Hearing hearing = {round, &tile, .plea.triangle = triangle};
    for (Index k = others.first[tile.collider]; k < others.first[tile.collider + 1]; k++) {
        hearing.other = others.values[k];
        hear_walls(&hearing);
        tile_visit(&tile, hearing.other, tile_slack(&tile, hearing.other), hear, &hearing);
        if (hearing.plea.state == STUCK) {
            *(Plea *)basket_add(basket) = (Plea){triangle, .state = STUCK};
            return;
        }
    }
    for (int k = 0; k < 3 && hearing.plea.state == FREE; k++)
        wishes_join(&hearing.plea.corners[k], &hearing.unless_lying[k]);
    if (hearing.touches > 0)
        *(Plea *)basket_add(basket) = hearing.plea;
}
