#include "solve/newton/spins.h"

#include "model/constraints/constraints.h"

#include <string.h>

// Sums over a part's nodes, of arms r from the corner of its body's bounds and of moves d.
typedef struct {
    double held, mass;
    Vec3 moment, momentum, angular; // m r, m d and m r × d
    Mat3 spread;                    // m r rᵀ
} Sums;

typedef struct {
    Vec3 center, shift, axis;
    double radians;
} Spin;

struct Spins {
    const Model *model;
    Index count, *part_of; // among the parts of all bodies, for each owned node
    bool *goes_straight;   // each body
    Sums *sums;
    Spin *spins;
};

Spins *spins_create(Scope *scope, const Model *model) {
    Spins *spins = NEW(scope, Spins, 1);
    *spins = (Spins){model, .part_of = NEW(scope, Index, model->layout->owned)};
    for (const Body *body = model->bodies; body < model->bodies + model->scene->body_count;
         spins->count += body++->piece.component_total)
        for (Index node = body->first_node; node < body->end_of_packs; node++)
            spins->part_of[node] = spins->count + model_component(model, node);
    spins->goes_straight = NEW(scope, bool, model->scene->body_count);
    for (int b = 0; b < model->scene->body_count; b++)
        spins->goes_straight[b] = body_turns_little(&model->bodies[b]) ||
                                  model->bodies[b].moves_straight ||
                                  model->scene->bodies[b].track.guide.given;
    spins->sums = NEW(scope, Sums, spins->count);
    spins->spins = NEW(scope, Spin, spins->count);
    return spins;
}

static Vec3 arm_of(const Model *model, const Vec3 *u, Index node) {
    return add(sub(model->rest[node], model_body(model, node)->bounds.min), u[node]);
}

// The angular momentum about the centre, over the moment of inertia.
static Spin spin_of(Sums sums) {
    if (sums.held > 0)
        return (Spin){0};
    const Vec3 center = scale(1 / sums.mass, sums.moment);
    const Mat3 spread = add_outer(sums.spread, scale(-1, center), sums.moment);
    Mat3 inertia = diagonal(spread.row[0].x + spread.row[1].y + spread.row[2].z);
    for (int i = 0; i < 3; i++)
        inertia.row[i] = sub(inertia.row[i], spread.row[i]);
    const Vec3 turn = solve_symmetric(inertia, sub(sums.angular, cross(center, sums.momentum)));
    if (!is_finite(turn) || norm(turn) == 0)
        return (Spin){0};
    return (Spin){center, scale(1 / sums.mass, sums.momentum), normalized(turn), norm(turn)};
}

void spins_fit(Spins *spins, const Vec3 *u, const Vec3 *direction) {
    const Model *model = spins->model;
    memset(spins->sums, 0, (size_t)spins->count * sizeof(Sums));
    for (Index node = 0; node < model->layout->owned; node++) {
        Sums *sums = &spins->sums[spins->part_of[node]];
        sums->held +=
            model->constraints->freedom[node] || spins->goes_straight[model->body_of[node]];
        if (sums->held > 0 || !is_point(model, node))
            continue;
        const Vec3 arm = arm_of(model, u, node), moment = scale(model->mass[node], arm);
        sums->mass += model->mass[node];
        sums->moment = add(sums->moment, moment);
        sums->momentum = add_scaled(sums->momentum, model->mass[node], direction[node]);
        sums->angular = add(sums->angular, cross(moment, direction[node]));
        sums->spread = add_outer(sums->spread, moment, arm);
    }
    TEAM_SUM(model->team, spins->sums, spins->count);
    for (Index part = 0; part < spins->count; part++)
        spins->spins[part] = spin_of(spins->sums[part]);
}

void spins_move(const Spins *spins, const Vec3 *u, const Vec3 *direction, double share,
                Vec3 *moved) {
    const Model *model = spins->model;
    for (Index node = 0; node < model->layout->owned; node++) {
        const Spin *spin = &spins->spins[spins->part_of[node]];
        Vec3 way = scale(share, direction[node]);
        if (spin->radians != 0 && is_point(model, node)) {
            const double radians = share * spin->radians;
            const Vec3 arm = sub(arm_of(model, u, node), spin->center);
            way = add_scaled(way, -radians, cross(spin->axis, arm));
            const Vec3 strained = add(arm, add_scaled(way, -share, spin->shift));
            way = add(way, turn_displacement(spin->axis, radians, strained));
        }
        moved[node] = add(u[node], way);
    }
}
