#include "solve/newton/newton.h"

#include "model/constraints/constraints.h"
#include "model/rigid/holds.h"
#include "model/stepping.h"
#include "model/tracking/tracking.h"
#include "parallel/petsc_calls.h"

#include <string.h>

// A dynamic step that takes more is better cut. Cutting helps little in statics.
enum { DYNAMIC_ITERATIONS = 100, STATIC_ITERATIONS = 1000 };
// In iterations. From the first on, a wait for a less convex Hessian outlasts its step.
enum { LASTING_PATIENCE = 7, MOST_PATIENCE = 31 };

// By how much a linear solve lowers the residual, at least.
static const double LOOSEST_SOLVE = 0.03;
// For the motions that a rigid body cannot make and, in statics, for those that it can.
static const double RIGID_STIFFENING = 1e6, RIGID_STEADYING = 1e-8;

Newton *newton_create(Scope *scope, const Equations *equations) {
    const Model *model = equations->model;
    Newton *newton = NEW(scope, Newton, 1);
    *newton = (Newton){equations,
                       linear_create(scope, model),
                       search_create(scope, equations),
                       model_field(scope, model),
                       .limits = NEW(scope, double, model->scene->body_count),
                       .shifts = NEW(scope, double, model->scene->body_count),
                       .unrevised = NEW(scope, Balance, model->scene->body_count)};
    newton->shelf = shelf_create(scope, equations);
    newton->goals = goals_create(scope, equations, &newton->search.now, &newton->verdict);
    PETSC(scope, PetscOptionsHasName(NULL, NULL, "-newton_monitor", &newton->monitor));
    return newton;
}

// In statics a loose body, or a flat sheet, has motions that nothing resists yet. Levenberg's shift
// lets the residual move a body by about its size over `caution`, and fades with the residual.
static void choose_shifts(const Newton *newton) {
    const Model *model = newton->equations->model;
    const bool wanted = newton->equations->inertia == 0 && model->scene->solver.newton_steps == 0;
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        newton->shifts[b] = wanted * newton->caution *
                            sqrt(newton->search.now.balance[b].acceleration / body->mass) /
                            bounds_diagonal(body->bounds);
    }
}

static bool has_many_iterations(const Newton *newton) {
    const Scene *scene = newton->equations->model->scene;
    return newton->verdict.has_changed && newton->equations->inertia > 0 &&
           scene->solver.newton_steps == 0 && newton->goals.iterations > 1 &&
           scene_has(scene, BODY_SOLID);
}

static void linearize(const Newton *newton, BlockMatrix *matrix) {
    const Equations *equations = newton->equations;
    const Iterate *now = &newton->search.now;
    if (equations->model->scene->solver.newton_steps == 1 && equations->inertia > 0 &&
        newton->goals.iterations == 1)
        equations_linearize_start(equations, now, newton->blend.convexity, newton->shifts, matrix,
                                  newton->rhs);
    else if (has_many_iterations(newton))
        shelf_linearize(newton->shelf, now, newton->blend.convexity, newton->shifts, matrix);
    else
        equations_linearize(equations, now, newton->blend.convexity, newton->shifts, matrix);
}

// A d = −r in the free directions, where the held part of d is the way to the targets.
static void set_up_system(Newton *newton) {
    const Model *model = newton->equations->model;
    BlockMatrix *matrix = linear_matrix(newton->linear);
    for (Index node = 0; node < model->layout->owned; node++)
        newton->rhs[node] = scale(-1, newton->search.now.residual[node]);
    if (newton->keeps_matrix)
        return;
    choose_shifts(newton);
    linearize(newton, matrix);
    if (!newton->search.arrived) {
        model_clear_field(model, newton->search.direction);
        search_aim_at_targets(&newton->search);
        layout_share(model->layout, newton->search.direction);
        matrix_add_product(matrix, -1, newton->search.direction, newton->rhs);
        tracking_add_product(model, -1, newton->search.direction, newton->rhs);
        constraints_keep_free_at(model->constraints, newton->search.now.u, newton->rhs);
    }
    rigids_hold_matrix(model->constraints, newton->search.now.u, RIGID_STIFFENING,
                       newton->equations->inertia > 0 ? 0 : RIGID_STEADYING, matrix);
    matrix_hold(matrix, model->constraints->freedom);
    patch_basis_update(linear_patch_basis(newton->linear), matrix);
    matrix_end(matrix);
}

// Each body's residual is to fall by `reduction`, but no further than half Newton's own goal.
static void choose_limits(const Newton *newton, double reduction) {
    const Model *model = newton->equations->model;
    const int body_count = model->scene->body_count;
    memset(newton->limits, 0, (size_t)body_count * sizeof(double));
    for (Index node = 0; node < model->layout->owned; node++)
        newton->limits[model->body_of[node]] += dot(newton->rhs[node], newton->rhs[node]);
    team_sum(model->team, newton->limits, body_count);
    for (int b = 0; b < body_count; b++) {
        if (model->bodies[b].moves_straight && newton->search.arrived)
            newton->limits[b] = fmin(newton->limits[b], newton->search.now.balance[b].forces);
        newton->limits[b] =
            fmax(reduction * sqrt(newton->limits[b]), residual_goal(&newton->goals, b) / 2);
    }
}

// Gives their sum.
static double measure_gains(const Newton *newton) {
    const Model *model = newton->equations->model;
    const int body_count = model->scene->body_count;
    double *gains = memset(newton->goals.gains, 0, (size_t)body_count * sizeof(double)), sum = 0;
    for (Index node = 0; node < model->layout->owned; node++)
        gains[model->body_of[node]] += dot(newton->search.direction[node], newton->rhs[node]);
    team_sum(model->team, gains, body_count);
    for (int b = 0; b < body_count; b++)
        sum += gains[b];
    return sum;
}

static bool find_direction(Newton *newton, double reduction) {
    const Model *model = newton->equations->model;
    phase_begin(model->phases, PHASE_HESSIAN);
    set_up_system(newton);
    phase_end(model->phases, PHASE_HESSIAN);

    phase_begin(model->phases, PHASE_SOLVE);
    patch_basis_enter(linear_patch_basis(newton->linear), newton->rhs);
    choose_limits(newton, reduction);
    // A buckling shell's blended Hessian gains about half of what is left, however well it is
    // solved.
    const bool is_rough = newton->blend.convexity > 0 && newton->equations->inertia > 0 &&
                          scene_has(model->scene, BODY_SHELL);
    const SolveCare care = model->scene->solver.newton_steps > 0 ? SOLVE_FINAL
                           : is_rough                            ? SOLVE_ROUGH
                                                                 : SOLVE_CHECKED;
    const bool solved = linear_solve(newton->linear, newton->search.now.u, newton->rhs,
                                     newton->limits, care, newton->search.direction);
    constraints_keep_free_at(model->constraints, newton->search.now.u, newton->search.direction);
    const bool downhill = measure_gains(newton) >= 0;
    patch_basis_leave(linear_patch_basis(newton->linear), newton->search.direction);
    if (!newton->search.arrived)
        search_aim_at_targets(&newton->search);
    phase_end(model->phases, PHASE_SOLVE);
    return solved && downhill;
}

// A lone solve is taken whole. In motion the exact Hessian of a buckling cloth can be all but
// singular and throw it about, so there only the convex one may go uphill.
static double move(Newton *newton) {
    const int newton_steps = newton->equations->model->scene->solver.newton_steps;
    if (newton_steps == 1)
        return search_whole_way(&newton->search,
                                newton->blend.convexity == 1 || newton->equations->inertia == 0);
    return search_line(&newton->search,
                       newton_steps == 0 && !newton->verdict.has_changed); // a debt needs one merit
}

static bool try_hessian(Newton *newton, double reduction) {
    const Model *model = newton->equations->model;
    const int64_t before = linear_iterations(newton->linear);
    const bool found = find_direction(newton, reduction);
    const int64_t krylov = linear_iterations(newton->linear) - before;
    newton->krylov_iterations += krylov;
    const double share = newton->share = found ? move(newton) : 0;
    if (share < 1)
        shelf_clear(newton->shelf);
    newton->trouble =
        found ? "no step along Newton's direction could be taken" : "the linear solver broke down";
    if (found)
        newton->caution = fmin(fmax(newton->caution * (share < 1 ? 10 : 0.5), 0.02), 1e6);
    if (newton->monitor)
        note(model->scope,
             "step %lld: convexity %.2g, %lld Krylov iterations, share %.3g taken, residual %.3g "
             "times its goal%s",
             (long long)newton->equations->state->step + 1, newton->blend.convexity,
             (long long)krylov, share, worst_excess(&newton->goals, 1),
             newton->keeps_matrix ? ", with the same matrix" : "");
    return share > 0;
}

// The exact Hessian comes first. Where it is indefinite it is blended with a convex one, no more
// than needed: a wholly convex one would only creep away from a saddle. A cloth that buckles in
// contact stays indefinite, so there each failure doubles the wait for the next try.
static bool improve(Newton *newton, double reduction) {
    const bool is_lone = newton->equations->model->scene->solver.newton_steps == 1;
    Blend *blend = &newton->blend;
    bool has_failed = false;
    if (newton->keeps_matrix && try_hessian(newton, reduction))
        return true;
    newton->keeps_matrix = false;
    while (!try_hessian(newton, reduction)) {
        if (blend->convexity == 1)
            return false;
        blend->convexity = is_lone ? 1 : fmin(fmax(4 * blend->convexity, 0.25), 1);
        has_failed = true;
    }
    if (has_failed && newton->verdict.has_changed && newton->equations->inertia > 0)
        blend->wait = blend->patience = (int)fmin(2 * blend->patience + 1, MOST_PATIENCE);
    if (blend->wait > 0)
        blend->wait--;
    else
        blend->convexity = blend->convexity > 1.0 / 64 ? blend->convexity / 3 : 0;
    return true;
}

// A straight move lengthens the segments that it turns (physics/rod/stretch.h), and the ties to a
// rigid body. The huge forces of that go with the next move, and are no measure of those at work.
static void evaluate_anew(Newton *newton, bool has_moved) {
    const Model *model = newton->equations->model;
    Balance *balances = newton->search.now.balance, *before = newton->unrevised;
    memcpy(before, balances, (size_t)model->scene->body_count * sizeof(Balance));
    if (has_moved && !newton->verdict.goes_beyond_contact && model->part_total == 0)
        equations_evaluate_contact(newton->equations, &newton->search.now);
    else
        equations_evaluate(newton->equations, &newton->search.now);
    for (int b = 0; b < model->scene->body_count; b++)
        if (model->bodies[b].moves_straight) {
            balances[b].forces =
                fmin(balances[b].forces, 2 * before[b].forces + balances[b].contact);
            balances[b].acceleration =
                fmin(balances[b].acceleration, before[b].acceleration + before[b].driving);
        }
}

// Has the terms follow the iterate. One that `has_moved` was the last to be evaluated.
static void revise(Newton *newton, bool has_moved) {
    Iterate *now = &newton->search.now;
    if (!now->finite)
        return;
    const Model *model = newton->equations->model;
    rigids_restore(model->constraints, newton->search.arrived, now->u);
    newton->verdict = terms_revise(model, now->u, newton->share);
    if (newton->verdict.has_changed)
        evaluate_anew(newton, has_moved);
    if (newton->verdict.has_changed && newton->monitor)
        note(model->scope, "  revised: share %.3g of the way is free, residual %.3g times its goal",
             newton->verdict.share, worst_excess(&newton->goals, 1));
}

// Making a matrix and its preconditioner costs more than a solve does. An old one lowers the
// residual by about as much as the last iteration did, or more, so it serves where that comes near
// the goal, of which `left` times remain. But in statics its shifts must fade, and contact, rods,
// rigid bodies and tracking change it with every move.
static bool may_keep_matrix(const Newton *newton, double progress, double left) {
    const Model *model = newton->equations->model;
    if (newton->equations->inertia == 0 || model->scene->solver.newton_steps > 0 ||
        newton->verdict.has_changed || model->references || model->part_total > 0 ||
        model->trackers)
        return false;
    return newton->share == 1 && newton->blend.convexity == 0 && progress > 0 && progress < 0.1 &&
           progress * left < 10;
}

// Eisenstat and Walker's second choice, except in a solve that has to be the last. The residual
// fell by `progress` in the last iteration, which is 0 if that is not known.
static double choose_reduction(const Newton *newton, double progress) {
    const SceneSolver *solver = &newton->equations->model->scene->solver;
    if (newton->goals.iterations + 1 == solver->newton_steps)
        return solver->tolerance;
    if (newton->verdict.is_blocked) // then the residual is mostly that of a few springs
        return LOOSEST_SOLVE / 3;
    // On the way to the targets the residual is that of the layer of tets at the held vertices. In
    // rubber, a small share of it is still a pressure far above the shear modulus.
    if (!newton->search.arrived && newton->equations->inertia == 0 &&
        scene_has(newton->equations->model->scene, BODY_SOLID))
        return LOOSEST_SOLVE / 100;
    return progress == 0 ? LOOSEST_SOLVE : fmin(0.9 * progress * progress, LOOSEST_SOLVE);
}

// Whether the last step left a shell whose exact Hessian has failed time and again.
static bool goes_on_buckling(const Newton *newton) {
    const Scene *scene = newton->equations->model->scene;
    return newton->equations->inertia > 0 && scene->solver.newton_steps == 0 &&
           scene_has(scene, BODY_SHELL) && newton->blend.patience >= LASTING_PATIENCE &&
           newton->blend.convexity >= 0.25;
}

bool newton_solve(Newton *newton, double lookahead, Interruption interruption) {
    const SceneSolver *solver = &newton->equations->model->scene->solver;
    const Search *search = &newton->search;
    const int most = newton->equations->inertia > 0 ? DYNAMIC_ITERATIONS : STATIC_ITERATIONS;
    const int limit = solver->newton_steps > 0 ? solver->newton_steps : most;
    const bool is_buckling = goes_on_buckling(newton);
    if (!is_buckling)
        newton->blend = (Blend){0};
    search_start(&newton->search, solver->newton_steps == 1 ? 0 : lookahead, is_buckling);
    newton->trouble = "the forces are not finite";
    newton->caution = 1;
    shelf_clear(newton->shelf);
    newton->goals.iterations = newton->krylov_iterations = 0;
    newton->dropped = false;
    double before = INFINITY;
    revise(newton, false);
    goals_begin(&newton->goals);
    for (int iteration = 0; search->now.finite; iteration++) {
        if (newton->verdict.trouble) {
            newton->trouble = newton->verdict.trouble;
            return false;
        }
        const bool may_end = search->arrived && !newton->verdict.is_blocked;
        // Round-off is only estimated, so a residual that stalls near it has reached it too.
        const double now = worst_excess(&newton->goals, 1);
        const bool near_round_off = may_end && worst_excess(&newton->goals, 30) <= 1;
        newton->converged =
            (may_end && is_good_enough(&newton->goals)) || (near_round_off && now > before / 2);
        if (newton->converged) {
            note_round_off(&newton->goals);
            return true;
        }
        newton->trouble = "Newton's method did not converge";
        if (iteration >= limit && (!newton->verdict.is_blocked || iteration >= most))
            return solver->newton_steps > 0 && may_end;
        newton->dropped =
            iteration > 0 && interruption.is_wanted && interruption.is_wanted(interruption.context);
        if (newton->dropped)
            return false;

        const double progress = now / before, reduction = choose_reduction(newton, progress);
        newton->keeps_matrix = may_keep_matrix(newton, progress, now);
        before = search->arrived ? now : INFINITY;
        newton->goals.iterations++;
        const bool has_improved = improve(newton, reduction);
        // Even a search that failed may have gone back to where it borrowed.
        revise(newton, has_improved);
        goals_follow(&newton->goals, has_improved);
        if (!has_improved)
            return newton->converged = may_end && !newton->verdict.is_blocked &&
                                       (near_round_off || worst_excess(&newton->goals, 30) <= 1);
    }
    return false;
}
