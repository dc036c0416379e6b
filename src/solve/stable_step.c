#include "solve/stable_step.h"

#include "base/noise.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/reduced/reduced.h"

#include <string.h>

// They find the largest eigenvalue to about 2 %, from below.
enum { LANCZOS_STEPS = 32 };

// The stiffness K or the damping C at u, known by its products only.
typedef struct {
    const Model *model;
    const Vec3 *u;
    Role role;
    Vec3 *gradient, *moved; // at u, and scratch
} Operator;

static void sum_terms(const Operator *op, Point point, Vec3 *gradient) {
    const Model *model = op->model;
    memset(gradient, 0, (size_t)model->layout->count * sizeof(Vec3));
    EACH_TERM (model, term)
        if (term->role == op->role)
            term->type->gradient(term->self, &point, gradient);
}

// By a difference of gradients over a move that strains no cell by more than 1e-6.
static void apply_stiffness(const Operator *op, const Vec3 *x, Vec3 *product) {
    const Model *model = op->model;
    double strain = 0;
    for (Index node = 0; node < model->layout->owned; node++)
        strain = fmax(strain, norm(x[node]) / model->spacing[node]);
    team_max(model->team, &strain, 1);
    const double move = 1e-6 / strain;
    for (Index node = 0; node < model->layout->count; node++)
        op->moved[node] = add_scaled(op->u[node], move, x[node]);
    sum_terms(op, (Point){op->moved}, product);
    for (Index node = 0; node < model->layout->owned; node++)
        product[node] = scale(1 / move, sub(product[node], op->gradient[node]));
    EACH_TERM (model, term)
        if (term->type->stiffest)
            term->type->stiffest(term->self, x, product);
}

// A clamp that turns drags a rod even at rest, which is no part of C.
static void apply_damping(const Operator *op, const Vec3 *x, Vec3 *product) {
    sum_terms(op, (Point){op->u, x}, product);
    for (Index node = 0; node < op->model->layout->owned; node++)
        product[node] = sub(product[node], op->gradient[node]);
}

// M⁻¹ K x or M⁻¹ C x, in the free directions.
static void apply_operator(const Operator *op, Vec3 *x, Vec3 *product) {
    const Model *model = op->model;
    followers_spread(model, op->u, x);
    layout_share(model->layout, x);
    (op->role == ROLE_ELASTIC ? apply_stiffness : apply_damping)(op, x, product);
    model_gather(model, op->u, product);
    for (Index node = 0; node < model->layout->owned; node++)
        product[node] = scale(1 / model->mass[node], product[node]);
    constraints_keep_free_at(model->constraints, op->u, product);
}

static double mass_product(const Model *model, const Vec3 *x, const Vec3 *y) {
    double sum = 0;
    for (Index node = 0; node < model->layout->owned; node++)
        sum += model->mass[node] * dot(x[node], y[node]);
    return team_total(model->team, sum);
}

// Of a tridiagonal matrix, by bisection: σ is above every eigenvalue when all the pivots of σ I − T
// are positive. beside[k] joins rows k − 1 and k.
static double top_of_tridiagonal(const double *diagonal, const double *beside, int size) {
    double low = 0, high = 0;
    for (int k = 0; k < size; k++)
        high += fabs(diagonal[k]) + 2 * beside[k];
    for (int halving = 0; halving < 50; halving++) {
        const double middle = (low + high) / 2;
        double pivot = 1;
        for (int k = 0; k < size && pivot > 0; k++)
            pivot = middle - diagonal[k] - beside[k] * beside[k] / pivot;
        *(pivot > 0 ? &high : &low) = middle;
    }
    return high;
}

// Lanczos's method in the mass's inner product, from a start that the partition does not affect.
static double largest_eigenvalue(Scope *scratch, const Operator *op) {
    const Model *model = op->model;
    const Index owned = model->layout->owned;
    Vec3 *previous = model_field(scratch, model), *current = model_field(scratch, model);
    Vec3 *next = model_field(scratch, model);
    for (Index node = 0; node < owned; node++)
        for (int i = 0; i < 3; i++)
            next[node].at[i] = noise(0, 0, model_node_id(model, node), i) / sqrt(model->mass[node]);
    constraints_keep_free_at(model->constraints, op->u, next);

    double diagonal[LANCZOS_STEPS], beside[LANCZOS_STEPS];
    int size = 0;
    for (; size < LANCZOS_STEPS; size++) {
        const double length = sqrt(mass_product(model, next, next));
        if (!(length > (size > 0 ? 1e-5 * fabs(diagonal[0]) : 0))) // no new direction is left
            break;
        beside[size] = size > 0 ? length : 0;
        for (Index node = 0; node < owned; node++) {
            previous[node] = current[node];
            current[node] = scale(1 / length, next[node]);
        }
        apply_operator(op, current, next);
        diagonal[size] = mass_product(model, current, next);
        for (Index node = 0; node < owned; node++)
            next[node] = add_scaled(add_scaled(next[node], -diagonal[size], current[node]),
                                    -beside[size], previous[node]);
    }
    return top_of_tridiagonal(diagonal, beside, size);
}

// A mode a + c v + ω² u = 0 starts to alternate and grow where γ ω² h² / 2 + (γ + ½) c h = 1, with
// the damping taken at v + h a. Below γ = ½ no step is stable, and that of ½ stands in.
double stable_step(const Model *model, Vec3 *u, double gamma) {
    Scope *scratch = scope_open(model->scope);
    layout_share(model->layout, u);
    Operator op = {model, u, ROLE_ELASTIC, model_field(scratch, model),
                   model_field(scratch, model)};
    sum_terms(&op, (Point){u}, op.gradient);
    const double omega_squared = largest_eigenvalue(scratch, &op);
    op.role = ROLE_DAMPING;
    sum_terms(&op, (Point){u, model_field(scratch, model)}, op.gradient);
    const double damping =
        model->damped ? largest_eigenvalue(scratch, &op) + loads_damping_rate(model->loads) : 0;
    scope_close(scratch);

    gamma = fmax(gamma, 0.5);
    const double linear = (gamma + 0.5) * damping;
    const double limit = 2 / (linear + sqrt(linear * linear + 2 * gamma * omega_squared));
    return isnan(limit) ? 0 : STABILITY_MARGIN * limit;
}
