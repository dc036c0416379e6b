// In each round the triangles that touch something make their pleas, and each vertex takes the step
// that meets their wishes best. A sheet that lies in another surface takes the side of its
// neighbours, or else an obstacle's upper side.
#include "contact/start/nudge.h"

#include "contact/start/plea.h"

enum { MOST_ROUNDS = 6 };

static void wish_to_follow(Ballot *ballot, const Tile *tile, Vec3 way) {
    for (int k = 0; k < 3; k++)
        wishes_add(&ballot->wishes[tile->corners[k]], way, tile->slack);
}

// Towards the side to which its corners step, or zero.
static Vec3 side_of_corners(const Ballot *ballot, const Tile *tile) {
    const Vec3 normal = triangle_normal(tile->at);
    int votes = 0;
    for (int k = 0; k < 3; k++) {
        const Vec3 step = ballot->steps[tile->corners[k]];
        const double rise = dot(normal, step), least = 0.02 * norm(step);
        votes += (rise > least) - (rise < -least);
    }
    return scale((votes > 0) - (votes < 0), normal);
}

// A side spreads by one ring of triangles at a time.
static void take_sides(const Survey *survey, Ballot *ballot, Plea *pleas, Index count) {
    for (bool spreads = true; spreads;) {
        ballot_count(ballot);
        spreads = false;
        for (Plea *plea = pleas; plea < pleas + count; plea++) {
            if (plea->state == FREE)
                continue;
            const Tile tile = survey_tile(survey, plea->triangle);
            const Vec3 side = side_of_corners(ballot, &tile);
            if (is_zero(side) || survey->colliders[tile.collider].is_solid)
                continue;
            wish_to_follow(ballot, &tile, side);
            plea->state = FREE;
            spreads = true;
        }
        spreads = team_any(survey->model->team, spreads);
    }
    for (const Plea *plea = pleas; plea < pleas + count; plea++)
        if (plea->state == LYING && !is_zero(plea->up)) {
            const Tile tile = survey_tile(survey, plea->triangle);
            wish_to_follow(ballot, &tile, normalized(plea->up));
        }
    ballot_count(ballot);
}

// Gravity may grow from nothing.
static Vec3 downward(const Survey *survey, Vec3 position) {
    const Scene *scene = survey->model->scene;
    const Vec3 now = vector_value(&scene->gravity, position, survey->time);
    return is_zero(now) ? vector_value(&scene->gravity, position, last_stage(scene)->end) : now;
}

// Each connected part of the mesh has one upper side: that of its winding, unless on the whole it
// faces down.
static const signed char *find_uppers(Scope *scope, const Survey *survey, const Collider *mesh) {
    const Points *points = survey->points;
    const Cells cells = mesh->obstacle->cells[TRIANGLES];
    const Index count = mesh->obstacle->point_count;
    const Index *part = mesh->parts;
    double *sag = NEW(scope, double, count);
    for (Index t = 0; t < cells.count; t++) {
        const Index *c = mesh->triangles.corners + 3 * t;
        const Vec3 area = cross(points_between(points, points->end, c[0], c[1]),
                                points_between(points, points->end, c[0], c[2]));
        const Vec3 down = downward(survey, point_position(points, points->end, c[0]));
        sag[part[cells.corners[3 * t]]] += dot(area, down) - 1e-3 * norm(area) * norm(down);
    }
    signed char *uppers = NEW(scope, signed char, count);
    for (Index k = 0; k < count; k++)
        uppers[k] = sag[part[k]] > 0 ? -1 : 1;
    return uppers;
}

// Over all ranks: the triangles that touch or cross, those of them that know no way out, and the
// vertices that have moved.
typedef struct {
    double pleas, stuck, moved;
} Tally;

static Tally take_round(Scope *scope, const Round *round, Vec3 *nudges) {
    const Survey *survey = round->survey;
    const Points *points = survey->points;
    const Team *team = survey->model->team;
    const Elements *triangles = &points->surface->tiles;
    const Harvest harvest = parallel_harvest(scope, team->threads, triangles->count, sizeof(Plea),
                                             INT32_MAX, plead, round);
    Tally tally = {team_total(team, harvest.count)};
    if (tally.pleas == 0)
        return tally;
    Plea *pleas = harvest.items;
    Ballot ballot = ballot_create(scope, &points->halo, survey->slack);
    for (const Plea *plea = pleas; plea < pleas + harvest.count; plea++)
        for (int k = 0; k < 3; k++)
            wishes_join(&ballot.wishes[triangles->corners[3 * plea->triangle + k]],
                        &plea->corners[k]);
    take_sides(survey, &ballot, pleas, harvest.count);
    for (const Plea *plea = pleas; plea < pleas + harvest.count; plea++)
        tally.stuck += plea->state == STUCK;
    for (Index node = 0; node < points->count; node++) {
        points->end[node] = add(points->end[node], ballot.steps[node]);
        if (node < points->halo.owned && !is_zero(ballot.steps[node])) {
            nudges[node] = add(nudges[node], ballot.steps[node]);
            tally.moved++;
        }
    }
    return (Tally){tally.pleas, team_total(team, tally.stuck), team_total(team, tally.moved)};
}

// Most are stuck, and the last round has freed few.
static bool is_hopeless(Tally before, Tally now) {
    return now.stuck > now.pleas / 2 && now.stuck > 0.9 * before.stuck;
}

bool nudge_apart(const Survey *survey, Vec3 *nudges) {
    const Scene *scene = survey->model->scene;
    Scope *scope = scope_open(survey->model->scope);
    const Round round = {survey, NEW(scope, const signed char *, scene->obstacle_count)};
    for (int o = 0; o < scene->obstacle_count; o++) {
        const Collider *collider = &survey->colliders[obstacle_collider(scene, o)];
        if (collider->parts && !collider->obstacle->is_closed)
            round.uppers[o] = find_uppers(scope, survey, collider);
    }
    Tally tally = {.stuck = INFINITY};
    for (int k = 0; k < MOST_ROUNDS; k++) {
        const Tally before = tally;
        Scope *scratch = scope_open(scope);
        tally = take_round(scratch, &round, nudges);
        scope_close(scratch);
        if (tally.moved == 0 || is_hopeless(before, tally))
            break;
    }
    scope_close(scope);
    return tally.pleas == 0;
}
