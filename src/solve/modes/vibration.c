#include "solve/modes/vibration.h"

#include "model/inertia.h"
#include "model/rigid/holds.h"
#include "parallel/petsc_calls.h"

// Below so many unknowns, or for so many modes, a factor is quicker than CG.
enum { FEWEST_FOR_CG = 30000, MOST_MODES_FOR_CG = 100 };
// So it is for a body with less than this share of the cube of its diagonal, such as a beam 15
// times as long as thick.
static const double LEAST_BULK_FOR_CG = 4e-3, MOST_CONTRAST_FOR_CG = 100;
// A rigid body need only be firmer than its ties are.
static const double RIGID_FIRMNESS = 10;

double field_dot(const Model *model, const Vec3 *x, const Vec3 *y) {
    double sum = 0;
    for (Index node = 0; node < model->layout->owned; node++)
        sum += dot(x[node], y[node]);
    return team_total(model->team, sum);
}

// An eigenvalue that is small for each solid and material: the least of those, or 0 if they are
// too far apart for one shift to serve all.
static double find_slow_rate(const Model *model) {
    double bounds[2] = {-INFINITY, 0}; // less the least, and the largest
    EACH_BODY (model, body) {
        const double inertia = body->mass * pow(bounds_diagonal(body->bounds), 2);
        for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
            const Material *material = body_material(body, body->region[cell]);
            const double rate =
                0.03 * material->model->moduli(material->parameters).mu * body->size / inertia;
            bounds[0] = fmax(bounds[0], -rate);
            bounds[1] = fmax(bounds[1], rate);
        }
    }
    team_max(model->team, bounds, 2);
    return bounds[1] < -MOST_CONTRAST_FOR_CG * bounds[0] ? -bounds[0] : 0;
}

// CG also needs a stiffness that is surely stable, as that of a body without stress is.
static bool suits_cg(const Vibration *vibration, int count) {
    const Model *model = vibration->model;
    bool suits = vibration->target == 0 && count <= MOST_MODES_FOR_CG &&
                 team_total(model->team, 3.0 * model->layout->owned) >= FEWEST_FOR_CG &&
                 field_dot(model, vibration->u, vibration->u) == 0;
    EACH_BODY (model, body)
        suits &= body->scene->type == BODY_SOLID && !body->moves_straight &&
                 body->size >= LEAST_BULK_FOR_CG * pow(bounds_diagonal(body->bounds), 3);
    return suits;
}

static void assemble_stiffness(const Vibration *vibration) {
    const Model *model = vibration->model;
    matrix_begin(vibration->matrix);
    EACH_TERM (model, term)
        if (term->role == ROLE_ELASTIC && term->type->hessian)
            term->type->hessian(term->self, &(Point){vibration->u}, 0, vibration->matrix);
    model_add_links(model, vibration->u, vibration->matrix);
    for (Index node = 0; node < model->layout->owned; node++) {
        const Block *block = matrix_diagonal(vibration->matrix, node);
        vibration->diagonal[node] = fabs(block_trace(block)) / 3;
        for (int i = 0; i < 3; i++)
            vibration->is_idle[3 * node + i] =
                !is_point(model, node) && block->column[i].at[i] == 0;
    }
}

static void add_shift(Vibration *vibration, double shift) {
    const Model *model = vibration->model;
    BlockMatrix *matrix = vibration->matrix;
    vibration->shift = shift;
    for (Index node = 0; node < model->layout->owned; node++) {
        Block *block = matrix_diagonal(matrix, node);
        block_add(block, shift * model->mass[node], diagonal(1));
        inertia_add_to_row(model, node, shift, matrix);
        for (int i = 0; i < 3; i++)
            if (vibration->is_idle[3 * node + i] || is_follower(model, node))
                block->column[i].at[i] = model->stiffness[node];
    }
    rigids_hold_matrix(model->constraints, vibration->u, RIGID_FIRMNESS, 0, matrix);
    matrix_hold(matrix, model->constraints->freedom);
    matrix_end(matrix);
}

// About the highest eigenvalue. A lone rigid body has none.
static double fast_rate(const Vibration *vibration) {
    const Model *model = vibration->model;
    double sums[2] = {0};
    for (Index node = 0; node < model->layout->owned; node++)
        if (vibration->diagonal[node] > 0 && !is_follower(model, node)) {
            sums[0] += vibration->diagonal[node] / model->mass[node];
            sums[1]++;
        }
    team_sum(model->team, sums, 2);
    return sums[1] > 0 ? sums[0] / sums[1] : 1;
}

// Above every eigenvalue. A shift far beyond that would round them all away.
static double rate_bound(const Vibration *vibration) {
    const Model *model = vibration->model;
    double largest = 1e-2;
    for (Index node = 0; node < model->layout->owned; node++)
        if (!is_follower(model, node))
            largest = fmax(largest, vibration->diagonal[node] / model->mass[node]);
    team_max(model->team, &largest, 1);
    return 100 * largest;
}

// The shift is as small as lets the factor exist, since modes far below it are slow to tell apart.
// A target that is an eigenvalue to the last bit moves a little.
static void factor_shifted(Vibration *vibration) {
    const Model *model = vibration->model;
    const double target = vibration->target = fmin(vibration->target, rate_bound(vibration));
    const double fast = fast_rate(vibration);
    vibration->factor = cholesky_create(vibration->scope, model->team,
                                        target > 0 ? ALLOW_INDEFINITE : PROVE_DEFINITE);
    for (int tries = 0; tries < 9; tries++) {
        if (tries > 0)
            assemble_stiffness(vibration);
        add_shift(vibration, 1e-13 * pow(100, tries) * fast - target);
        if (cholesky_factor(vibration->factor, matrix_as_scalars(vibration->matrix)))
            return;
    }
    fail_solve(vibration->scope, "the stiffness at the start is not finite or not stable; see that "
                                 "`initial` crushes no cell");
}

// A loose body needs a shift that floats can tell from nothing.
static void shift_for_cg(Vibration *vibration) {
    const Model *model = vibration->model;
    const bool is_held = team_any(model->team, model->constraints->holds.count > 0);
    add_shift(vibration, (is_held ? 1e-4 : 1) * vibration->slow_rate);
}

Vibration *vibration_create(Scope *scope, const Model *model, const Vec3 *u, int count,
                            double target) {
    const Index owned = model->layout->owned;
    Vibration *vibration = NEW(scope, Vibration, 1);
    *vibration = (Vibration){scope,
                             model,
                             u,
                             target,
                             .diagonal = NEW(scope, double, owned),
                             NEW(scope, bool, 3 * owned)};
    EACH_TERM (model, term)
        if (term->type->make_firm)
            term->type->make_firm(term->self);
    vibration->slow_rate = suits_cg(vibration, count) ? find_slow_rate(model) : 0;
    if (vibration->slow_rate > 0)
        vibration->linear = linear_create(scope, model);
    vibration->matrix =
        vibration->linear ? linear_matrix(vibration->linear) : model_matrix(scope, model);
    PETSC(scope, MatCreateVecs(vibration->matrix->mat, &vibration->input, &vibration->output));
    petsc_own(scope, vibration->input);
    petsc_own(scope, vibration->output);
    assemble_stiffness(vibration);
    vibration->freedoms = freedoms_create(scope, model, u, vibration->is_idle);
    if (vibration->linear)
        shift_for_cg(vibration);
    else
        factor_shifted(vibration);
    return vibration;
}

static void solve_by_cg(const Vibration *vibration, const Vec3 *force, double reduction, Vec3 *x) {
    const Model *model = vibration->model;
    Scope *scratch = scope_open(vibration->scope);
    double *goals = NEW(scratch, double, model->scene->body_count);
    const double goal = reduction * sqrt(field_dot(model, force, force));
    for (int b = 0; b < model->scene->body_count; b++)
        goals[b] = goal;
    if (!linear_solve(vibration->linear, vibration->u, force, goals, SOLVE_CHECKED, x))
        fail_solve(scratch,
                   "the bodies are not stable as they start, which CG cannot cope with; ask for "
                   "modes --near a frequency");
    scope_close(scratch);
}

// With the matrix, or else with its inverse.
static void operate(const Vibration *vibration, Mat matrix, const Vec3 *x, Vec3 *result) {
    Scope *scope = vibration->scope;
    PETSC(scope, VecPlaceArray(vibration->input, x->at));
    PETSC(scope, VecPlaceArray(vibration->output, result->at));
    PETSC(scope, matrix ? MatMult(matrix, vibration->input, vibration->output)
                        : cholesky_solve(vibration->factor, vibration->input, vibration->output));
    PETSC(scope, VecResetArray(vibration->input));
    PETSC(scope, VecResetArray(vibration->output));
}

void vibration_solve(const Vibration *vibration, const Vec3 *force, double reduction, Vec3 *x) {
    if (vibration->linear)
        solve_by_cg(vibration, force, reduction, x);
    else
        operate(vibration, NULL, force, x);
}

void vibration_multiply(const Vibration *vibration, const Vec3 *x, Vec3 *force) {
    operate(vibration, matrix_operator(vibration->matrix), x, force);
}
