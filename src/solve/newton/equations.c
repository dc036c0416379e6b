#include "solve/newton/equations.h"

#include "base/loop.h"
#include "model/constraints/constraints.h"
#include "model/inertia.h"
#include "model/loads/loads.h"
#include "model/rigid/holds.h"
#include "model/tracking/tracking.h"

#include <float.h>
#include <string.h>

enum { BALANCE_SUMS = sizeof(Balance) / sizeof(double) };
enum { FIRST_SLOPE, LAST_SLOPE, ELASTIC_WORK, CONTACT_WORK, CONTACT_SCALE, WORKS };

Equations equations_create(Scope *scope, const Model *model, const State *state) {
    return (Equations){model,
                       state,
                       model_field(scope, model),
                       model_field(scope, model),
                       .stiffness = NEW(scope, double, model->layout->owned),
                       .sums = NEW(scope, double, WORKS * model->scene->body_count),
                       .other = model_field(scope, model)};
}

// One more Balance than bodies carries contact's energy through the same reduction.
Iterate iterate_create(Scope *scope, const Model *model) {
    return (Iterate){model_field(scope, model),
                     model_field(scope, model),
                     model_field(scope, model),
                     model_field(scope, model),
                     model_field(scope, model),
                     model->part_total > 0 ? model_field(scope, model) : NULL,
                     .balance = NEW(scope, Balance, model->scene->body_count + 1)};
}

static double stiffness_per_mass(const Equations *equations, Index node) {
    return equations->inertia +
           equations->velocity_rate * model_body(equations->model, node)->scene->mass_damping;
}

void equations_guess_stiffness(const Equations *equations) {
    const Model *model = equations->model;
    for (Index node = 0; node < model->layout->owned; node++)
        equations->stiffness[node] =
            model->stiffness[node] + stiffness_per_mass(equations, node) * model->mass[node];
}

typedef struct {
    const Equations *equations;
    const Iterate *iterate, *next;
    const Body *body;
} Pass;

static void find_velocities(const void *context, Index begin, Index end) {
    const Equations *equations = ((const Pass *)context)->equations;
    const Iterate *iterate = ((const Pass *)context)->iterate;
    for (Index node = begin; node < end; node++)
        iterate->v[node] = add_scaled(equations->v0[node], equations->velocity_rate,
                                      sub(iterate->u[node], equations->state->u[node]));
}

static inline void add_residual(Balance *balance, const Model *model, Index node, Vec3 r) {
    balance->residual += dot(r, r);
    balance->acceleration += dot(r, r) / model->mass[node];
    balance->resultant = add_scaled(balance->resultant, is_point(model, node), r);
}

static void find_residuals(const void *context, Index begin, Index end, double *sums) {
    const Pass *pass = context;
    const Equations *equations = pass->equations;
    const Model *model = equations->model;
    const double drag = pass->body->scene->mass_damping, grain = pass->body->grain;
    Balance balance = {0};
    for (Index node = pass->body->first_node + begin; node < pass->body->first_node + end; node++) {
        const Vec3 u = pass->iterate->u[node], u0 = equations->state->u[node];
        const Vec3 a = add_scaled(equations->a0[node], equations->inertia, sub(u, u0));
        const Vec3 inertia = scale(model->mass[node], add_scaled(a, drag, pass->iterate->v[node]));
        const Vec3 internal = pass->iterate->elastic[node], other = equations->other[node];
        const Vec3 load = model->loads->force[node], contact = pass->iterate->contact[node];
        const Mat3 *freedom = model->constraints->freedom[node];
        Vec3 r = sub(add(add(inertia, add(internal, contact)), other), load);
        r = pass->iterate->residual[node] = freedom ? apply(*freedom, r) : r;

        const double stiffness = equations->stiffness[node];
        const double far = dot(u, u) > dot(u0, u0) ? dot(u, u) : dot(u0, u0);
        balance.forces += dot(inertia, inertia) + dot(internal, internal) + dot(other, other) +
                          dot(load, load) + dot(contact, contact);
        balance.driving += (dot(inertia, inertia) + dot(load, load)) / model->mass[node];
        balance.travel += model->mass[node] * dot(sub(u, u0), sub(u, u0));
        balance.contact += dot(contact, contact);
        balance.noise += stiffness * stiffness * (far + grain * grain);
        add_residual(&balance, model, node, r);
    }
    memcpy(sums, &balance, sizeof balance);
}

// The forces that keep a body rigid bear the rest.
static void free_rigid_residuals(const Model *model, Iterate *iterate) {
    EACH_OWN_PART (model, part) {
        Balance *balance = &iterate->balance[model->body_of[part->home.node]];
        balance->residual = balance->acceleration = 0;
        balance->resultant = vec3(0, 0, 0);
        part_set(part, iterate->imbalance, part_values(part, iterate->residual));
    }
    rigids_keep_free(model->constraints, iterate->u, iterate->residual);
    EACH_OWN_PART (model, part)
        for (Index node = part->home.node; node < part->home.node + MASSES; node++)
            add_residual(&iterate->balance[model->body_of[node]], model, node,
                         iterate->residual[node]);
}

static void add_consistent_inertia(const Equations *equations, const Iterate *iterate) {
    const Model *model = equations->model;
    if (equations->inertia == 0 || !inertia_has_excess(model))
        return;
    Scope *scratch = scope_open(model->scope);
    Vec3 *a = model_field(scratch, model);
    for (Index node = 0; node < model->layout->owned; node++)
        a[node] = add_scaled(equations->a0[node], equations->inertia,
                             sub(iterate->u[node], equations->state->u[node]));
    add_excess_inertia(model, a, iterate->v, equations->other);
    scope_close(scratch);
}

static void evaluate(const Equations *equations, Iterate *iterate, bool contact_alone) {
    const Model *model = equations->model;
    const int threads = model->team->threads, body_count = model->scene->body_count;
    if (!contact_alone)
        parallel_for(threads, model->layout->owned, find_velocities, &(Pass){equations, iterate});
    Forces forces = {.conservative = iterate->elastic,
                     .other = equations->other,
                     .of_body = memset(equations->sums, 0, (size_t)body_count * sizeof(double)),
                     .contact = iterate->contact,
                     .contact_alone = contact_alone};
    model_forces(model, iterate->u, equations->inertia > 0 ? iterate->v : NULL, &forces);
    if (!contact_alone)
        add_consistent_inertia(equations, iterate);

    for (int b = 0; b < body_count && contact_alone && model->team->rank == 0; b++)
        forces.of_body[b] = iterate->balance[b].energy;
    memset(iterate->balance, 0, (size_t)(body_count + 1) * sizeof(Balance));
    for (int b = 0; b < body_count; b++) {
        const Body *body = &model->bodies[b];
        parallel_sum(threads, body->end_of_packs - body->first_node, find_residuals,
                     &(Pass){equations, iterate, .body = body}, BALANCE_SUMS,
                     (double *)&iterate->balance[b]);
        iterate->balance[b].energy = forces.of_body[b];
    }
    free_rigid_residuals(model, iterate);
    double *contact = (double *)&iterate->balance[body_count];
    *contact = forces.energy[ROLE_CONTACT];
    team_sum(model->team, (double *)iterate->balance, BALANCE_SUMS * body_count + 1);
    iterate->contact_energy = *contact;
    iterate->finite = isfinite(*contact);
    for (const Balance *balance = iterate->balance; balance < iterate->balance + body_count;
         balance++)
        iterate->finite &= isfinite(balance->forces + balance->noise + balance->energy);
}

void equations_evaluate(const Equations *equations, Iterate *iterate) {
    evaluate(equations, iterate, false);
}

void equations_evaluate_contact(const Equations *equations, Iterate *iterate) {
    evaluate(equations, iterate, true);
}

void equations_add_inertia(const Equations *equations, const Iterate *iterate, double convexity,
                           const double *shifts, BlockMatrix *matrix) {
    const Model *model = equations->model;
    for (Index node = 0; node < model->layout->owned; node++) {
        const double per_mass = stiffness_per_mass(equations, node) + shifts[model->body_of[node]];
        // A motion that nothing resists gets a pivot just above the round-off of the others.
        const double least = 16 * DBL_EPSILON * model->stiffness[node];
        Block *block = matrix_diagonal(matrix, node);
        block_add(block, fmax(per_mass * model->mass[node], least), diagonal(1));
        if (equations->inertia > 0)
            inertia_add_to_row(model, node, per_mass, matrix);
        equations->stiffness[node] = fmax(block_trace(block) / 3, model->stiffness[node]);
    }
    tracking_add_stiffness(model, equations->stiffness);
    rigids_add_turning_stiffness(model->constraints, iterate->u, iterate->imbalance, convexity,
                                 matrix);
}

void equations_linearize(const Equations *equations, const Iterate *iterate, double convexity,
                         const double *shifts, BlockMatrix *matrix) {
    const Point point = {iterate->u, equations->inertia > 0 ? iterate->v : NULL,
                         equations->velocity_rate};
    matrix_begin(matrix);
    model_add_hessian(equations->model, &point, convexity, matrix);
    equations_add_inertia(equations, iterate, convexity, shifts, matrix);
}

// Adds to `rhs` what the drag at the iterate's velocity is more than its tangent at the start's,
// whose slope it adds to the empty matrix. The convex Hessian is just that slope.
static void linearize_drag(Scope *scratch, const Equations *equations, const Iterate *iterate,
                           BlockMatrix *matrix, Vec3 *rhs) {
    const Model *model = equations->model;
    Vec3 *v = model_field(scratch, model), *tangent = model_field(scratch, model);
    model_copy_field(model, equations->state->v, v);
    layout_share(model->layout, v);
    const Point start = {iterate->u, v, equations->velocity_rate};
    Vec3 *exact = model_field(scratch, model);
    EACH_TERM (model, term)
        if (term->role == ROLE_DRAG) {
            term->type->gradient(term->self, &(Point){iterate->u, iterate->v}, exact);
            term->type->gradient(term->self, &start, tangent);
            term->type->hessian(term->self, &start, 1, matrix);
        }
    for (Index node = 0; node < model->layout->count; node++)
        v[node] = sub(iterate->v[node], v[node]);
    model_gather(model, iterate->u, exact);
    model_gather(model, iterate->u, tangent);
    matrix_add_product(matrix, 1 / equations->velocity_rate, v, tangent);
    for (Index node = 0; node < model->layout->owned; node++)
        rhs[node] = add(rhs[node], sub(exact[node], tangent[node]));
    constraints_keep_free_at(model->constraints, iterate->u, rhs);
}

// Damping is linear in the velocity already. How it changes with the shape is left out, by taking
// its Hessian at rest: the symmetric part of that alone would brake a spin.
void equations_linearize_start(const Equations *equations, const Iterate *iterate, double convexity,
                               const double *shifts, BlockMatrix *matrix, Vec3 *rhs) {
    const Model *model = equations->model;
    Scope *scratch = scope_open(model->scope);
    matrix_begin(matrix);
    if (model->damped)
        linearize_drag(scratch, equations, iterate, matrix, rhs);
    const Point still = {iterate->u, model_field(scratch, model), equations->velocity_rate};
    EACH_TERM (model, term)
        if (term->type->hessian && term->role != ROLE_DRAG)
            term->type->hessian(term->self, &still, convexity, matrix);
    model_add_links(model, iterate->u, matrix);
    equations_add_inertia(equations, iterate, convexity, shifts, matrix);
    scope_close(scratch);
}

static void find_works(const void *context, Index begin, Index end, double *sums) {
    const Iterate *from = ((const Pass *)context)->iterate, *to = ((const Pass *)context)->next;
    const Index first = ((const Pass *)context)->body->first_node;
    for (Index node = first + begin; node < first + end; node++) {
        const Vec3 way = sub(to->u[node], from->u[node]);
        sums[FIRST_SLOPE] += dot(way, from->residual[node]);
        sums[LAST_SLOPE] += dot(way, to->residual[node]);
        sums[ELASTIC_WORK] += dot(way, add(from->elastic[node], to->elastic[node])) / 2;
        const Vec3 contact = add(from->contact[node], to->contact[node]);
        sums[CONTACT_WORK] += dot(way, contact) / 2;
        sums[CONTACT_SCALE] += sqrt(dot(contact, contact) * dot(to->u[node], to->u[node]));
    }
}

static double beyond_round_off(double from, double to, double work, double scale) {
    const double correction = to - from - work;
    return fabs(correction) > 64 * DBL_EPSILON * (scale + fabs(from)) ? correction : 0;
}

// A tie's energy counts for one of its bodies and its work for both, so tied bodies go as one. Each
// other body has its own round-off, or one of steel would hide all change in a cloth.
static double elastic_correction(const Model *model, const Iterate *from, const Iterate *to,
                                 const double *works) {
    double correction = 0, tied_from = 0, tied_to = 0, tied_work = 0, tied_scale = 0;
    for (int b = 0; b < model->scene->body_count; b++, works += WORKS) {
        const double before = from->balance[b].energy, after = to->balance[b].energy;
        if (!scene_ties(model->scene, b, 0)) {
            correction +=
                beyond_round_off(before, after, works[ELASTIC_WORK], model->bodies[b].energy_scale);
            continue;
        }
        tied_from += before;
        tied_to += after;
        tied_work += works[ELASTIC_WORK];
        tied_scale += model->bodies[b].energy_scale;
    }
    return correction + beyond_round_off(tied_from, tied_to, tied_work, tied_scale);
}

// The trapezoidal rule gives the work exactly for inertia and loads, and well enough for the terms
// without a potential. The potential's share is replaced by its true change, unless the two agree
// to round-off: the rule does not lose its digits as the difference of two energies does.
MeritChange merit_change(const Equations *equations, const Iterate *from, const Iterate *to) {
    const Model *model = equations->model;
    const int body_count = model->scene->body_count;
    double *sums = memset(equations->sums, 0, (size_t)body_count * sizeof(double[WORKS]));
    for (const Body *body = model->bodies; body < model->bodies + body_count; body++)
        parallel_sum(model->team->threads, body->end_of_packs - body->first_node, find_works,
                     &(Pass){equations, from, to, body}, WORKS,
                     sums + WORKS * (body - model->bodies));
    team_sum(model->team, sums, WORKS * body_count);
    double works[WORKS] = {0}, correction = elastic_correction(model, from, to, sums);
    for (int k = 0; k < WORKS * body_count; k++)
        works[k % WORKS] += sums[k];
    correction += beyond_round_off(from->contact_energy, to->contact_energy, works[CONTACT_WORK],
                                   works[CONTACT_SCALE]);
    return (MeritChange){(works[FIRST_SLOPE] + works[LAST_SLOPE]) / 2 + correction,
                         works[FIRST_SLOPE]};
}
