#include "solve/newton/search.h"

#include "model/rigid/holds.h"

#include <float.h>

enum { BACKTRACKS = 30, TRUSTED_ITERATIONS = 4 };
static const double SUFFICIENT_DECREASE = 1e-4;

Search search_create(Scope *scope, const Equations *equations) {
    const Model *model = equations->model;
    return (Search){equations,
                    iterate_create(scope, model),
                    iterate_create(scope, model),
                    model_field(scope, model),
                    spins_create(scope, model),
                    .anchor = model_field(scope, model),
                    .anchor_direction = model_field(scope, model)};
}

static void accept_trial(Search *search) {
    const Iterate old = search->now;
    search->now = search->trial;
    search->trial = old;
}

// False if the materials forbid the state. With `to_targets` it ends exactly on them.
static bool try_share(Search *search, double share, bool to_targets) {
    const Model *model = search->equations->model;
    Vec3 *u = search->trial.u;
    spins_move(search->spins, search->now.u, search->direction, share, u);
    rigids_follow_move(model, search->now.u, u);
    if (to_targets)
        constraints_impose_targets(model->constraints, u);
    equations_evaluate(search->equations, &search->trial);
    return search->trial.finite;
}

static void fit_spins(const Search *search) {
    spins_fit(search->spins, search->now.u, search->direction);
}

static MeritChange trial_change(const Search *search) {
    return merit_change(search->equations, &search->now, &search->trial);
}

static void move_to(Search *search, const Vec3 *u) {
    model_copy_field(search->equations->model, u, search->now.u);
    equations_evaluate(search->equations, &search->now);
}

static bool is_at_targets(const Model *model, const Vec3 *u) {
    double away = rigids_add_way(model->constraints, u, NULL);
    for (Index h = 0; h < model->constraints->holds.count; h++) {
        const Hold *hold = &model->constraints->holds.items[h];
        away += !is_follower(model, hold->node) &&
                norm(hold_way(hold, u[hold->node])) > 8 * DBL_EPSILON * norm(u[hold->node]);
    }
    return team_total(model->team, away) == 0;
}

void search_start(Search *search, double lookahead, bool coasts) {
    const Model *model = search->equations->model;
    const State *state = search->equations->state;
    move_to(search, state->u);
    search->arrived = is_at_targets(model, state->u);
    search->trust_left = search->distrust = 0;
    search->ration = TRUSTED_ITERATIONS;
    if (lookahead == 0 || !search->now.finite)
        return;
    model_copy_field(model, state->v, search->direction);
    if (search->arrived)
        constraints_keep_free(model->constraints, search->direction);
    fit_spins(search);
    if (try_share(search, lookahead, false) &&
        (!search->arrived || coasts || trial_change(search).actual < 0))
        accept_trial(search);
}

void search_aim_at_targets(const Search *search) {
    const Constraints *constraints = search->equations->model->constraints;
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Index node = constraints->holds.items[h].node;
        if (!is_follower(constraints->model, node))
            search->direction[node] =
                add(search->direction[node],
                    hold_way(&constraints->holds.items[h], search->now.u[node]));
    }
    rigids_add_way(constraints, search->now.u, search->direction);
}

double search_whole_way(Search *search, bool may_climb) {
    if (!try_share(search, 1, !search->arrived) || (!may_climb && trial_change(search).actual > 0))
        return 0;
    accept_trial(search);
    search->arrived = true;
    return 1;
}

// On the way to the targets the merit need not fall, and any state that the materials allow will
// do.
static double approach_targets(Search *search) {
    fit_spins(search);
    if (search_whole_way(search, true) > 0)
        return 1;
    for (int halvings = 1; halvings < BACKTRACKS; halvings++)
        if (try_share(search, ldexp(1, -halvings), false)) {
            accept_trial(search);
            return ldexp(1, -halvings);
        }
    return 0;
}

static void borrow(Search *search) {
    model_copy_field(search->equations->model, search->now.u, search->anchor);
    model_copy_field(search->equations->model, search->direction, search->anchor_direction);
    search->debt = 0;
    search->trust_left = TRUSTED_ITERATIONS + 1;
}

// Armijo's rule.
static double backtrack(Search *search, bool may_climb) {
    fit_spins(search);
    double share = 1;
    for (int tries = 0; tries < BACKTRACKS; tries++) {
        if (!try_share(search, share, false)) {
            share /= 2;
            continue;
        }
        const MeritChange change = trial_change(search);
        const bool enough = change.actual <= SUFFICIENT_DECREASE * change.predicted;
        if (!enough && (tries > 0 || !may_climb)) {
            // The least of the parabola through what is known, kept within bounds.
            const double least = change.predicted / (2 * (change.predicted - change.actual));
            share *= fmin(fmax(least, 0.25), 0.5);
            continue;
        }
        if (!enough)
            borrow(search);
        search->debt += change.actual;
        accept_trial(search);
        return share;
    }
    return 0;
}

double search_line(Search *search, bool may_climb) {
    if (!search->arrived)
        return approach_targets(search);
    const double share =
        backtrack(search, may_climb && search->trust_left == 0 && search->distrust-- <= 0);
    if (search->debt < 0)
        search->trust_left = 0;
    if (search->trust_left == 0 || --search->trust_left > 0)
        return share;

    search->distrust = search->ration;
    search->ration *= 2;
    move_to(search, search->anchor);
    model_copy_field(search->equations->model, search->anchor_direction, search->direction);
    return backtrack(search, false);
}
