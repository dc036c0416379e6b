#include "solve/newton/goals.h"

#include <float.h>

Goals goals_create(Scope *scope, const Equations *equations, const Iterate *iterate,
                   const Verdict *verdict) {
    const int count = equations->model->scene->body_count;
    return (Goals){equations,
                   iterate,
                   verdict,
                   .gains = NEW(scope, double, count),
                   .last_gains = NEW(scope, double, count),
                   .is_creeping = NEW(scope, bool, count)};
}

// The round-off of a rod's residual grows as the fourth power of its number of segments, and can
// hide its whole load. The rod then still moves, by less in each iteration.
void goals_begin(Goals *goals) {
    const Scene *scene = goals->equations->model->scene;
    for (int b = 0; b < scene->body_count; b++) {
        goals->is_creeping[b] =
            scene->bodies[b].type == BODY_ROD && goals->iterate->balance[b].driving > 0;
        goals->last_gains[b] = INFINITY;
    }
}

void goals_follow(Goals *goals, bool has_improved) {
    const Scene *scene = goals->equations->model->scene;
    for (int b = 0; b < scene->body_count; b++) {
        const Balance *balance = &goals->iterate->balance[b];
        const double gain = fabs(goals->gains[b]);
        const double energy = fabs(balance->energy) + goals->equations->inertia * balance->travel;
        goals->is_creeping[b] = has_improved && scene->bodies[b].type == BODY_ROD &&
                                gain > scene->solver.tolerance * energy &&
                                gain < goals->last_gains[b];
        goals->last_gains[b] = gain;
    }
}

// The forces at work in a body. As it comes to rest, a small share of their past peak stands in.
static double force_scale(const Goals *goals, int body) {
    const double pushes = goals->verdict->pushes ? goals->verdict->pushes[body] : 0;
    return fmax(sqrt(goals->iterate->balance[body].forces + pushes),
                1e-4 * goals->equations->state->peak_force[body]);
}

static double round_off(const Goals *goals, int body) {
    const Balance *balance = &goals->iterate->balance[body];
    return DBL_EPSILON *
           (!goals->is_creeping[body] * sqrt(balance->noise) + 8 * sqrt(balance->forces));
}

// The iterations that count towards a looser automatic tolerance, or -1 if it stays as it is. Those
// of a body that the barrier pushes all do. A shell in motion may buckle in ever new ways, and so
// may loosen once it has had more than a smooth problem takes.
static double iterations_spent(const Goals *goals, int body) {
    enum { SMOOTH_ITERATIONS = 20 };
    const Model *model = goals->equations->model;
    if (!model->scene->solver.tolerance_is_auto)
        return -1;
    if (model->scene->contact.method == CONTACT_BARRIER &&
        goals->iterate->balance[body].contact > 0)
        return (double)goals->iterations;
    if (goals->equations->inertia > 0 && model->bodies[body].scene->type == BODY_SHELL)
        return fmax((double)goals->iterations - SMOOTH_ITERATIONS, -1);
    return -1;
}

// Of a great many touches, some open or close in every iteration. So the automatic tolerance grows
// with the iterations spent, and a calm step is still exact. In motion it is 1e-3 after 3 of them,
// 1e-2 after 20 and 0.1 at last. Statics is more patient.
static double tolerance_of(const Goals *goals, int body) {
    const double tolerance = goals->equations->model->scene->solver.tolerance;
    const double spent = iterations_spent(goals, body);
    if (spent <= 0)
        return tolerance;
    if (goals->equations->inertia == 0)
        return tolerance * pow(10, fmin(spent / 25, 4));
    return tolerance * pow(10, fmin(fmin(spent, 3 + (spent - 3) / 17), 5));
}

double residual_goal(const Goals *goals, int body) {
    return fmax(tolerance_of(goals, body) * force_scale(goals, body), round_off(goals, body));
}

static double body_excess(const Goals *goals, int body, double slack) {
    const double residual = sqrt(goals->iterate->balance[body].residual);
    return residual > 0
               ? residual / fmax(residual_goal(goals, body), slack * round_off(goals, body))
               : 0;
}

double worst_excess(const Goals *goals, double slack) {
    double worst = 0;
    for (int b = 0; b < goals->equations->model->scene->body_count; b++)
        worst = fmax(worst, body_excess(goals, b, slack));
    return worst;
}

// A cloth that buckles keeps a large residual in its plane for dozens of iterations that move
// nothing. It is done when an iteration gains little beside the energy of both the step's motion
// and the motion that its loads and inertia would cause.
static bool has_stopped(const Goals *goals, int body) {
    enum { LEAST_ITERATIONS = 6 };
    const double inertia = goals->equations->inertia;
    if (inertia == 0 || iterations_spent(goals, body) < LEAST_ITERATIONS ||
        goals->equations->model->bodies[body].scene->type != BODY_SHELL)
        return false;
    const Balance *balance = &goals->iterate->balance[body];
    const double driven = balance->driving / inertia, moved = balance->travel * inertia;
    return fabs(goals->gains[body]) < 0.01 * fmin(driven, moved);
}

bool is_good_enough(const Goals *goals) {
    for (int b = 0; b < goals->equations->model->scene->body_count; b++)
        if (body_excess(goals, b, 1) > 1 && !has_stopped(goals, b))
            return false;
    return true;
}

void note_round_off(Goals *goals) {
    const Model *model = goals->equations->model;
    for (int b = 0; b < model->scene->body_count && !goals->noted_round_off; b++) {
        const double reached = sqrt(goals->iterate->balance[b].residual) / force_scale(goals, b);
        // Where the forces themselves are round-off, as in free flight, there is nothing to say.
        goals->noted_round_off = reached > model->scene->solver.tolerance &&
                                 force_scale(goals, b) > 1e3 * round_off(goals, b) &&
                                 iterations_spent(goals, b) < 0;
        if (goals->noted_round_off)
            note(model->scope,
                 "solver.tolerance %g is below round-off for body '%s': its residual "
                 "ends at %.1e of its forces",
                 model->scene->solver.tolerance, model->bodies[b].scene->name, reached);
    }
}
