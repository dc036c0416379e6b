#include "solve/newton/shelf.h"

#include "base/loop.h"

#include <string.h>

// A Hessian is too old once the move since has changed an edge by the first, in heights of its
// cells. An edge that has turned by s also makes a free motion look s² times as stiff as the solid;
// over the body, that may add the second's share to its inertia.
static const double MOST_CHANGE = 0.2, MOST_FALSE_STIFFNESS = 0.1;

enum { CHANGED_EDGES, FALSE_STIFFNESS, SUMS };

struct Shelf {
    Scope *scope;
    const Equations *equations;
    // From the first use on.
    Block *blocks[FIXED_PARTS];
    Vec3 *u; // at which each body's were made
    bool *has_body;
    double convexity;
    double (*sums)[SUMS]; // of each body
};

typedef struct {
    const Shelf *shelf;
    const BlockMatrix *matrix;
    const Body *body;
    const Vec3 *u;
    bool is_saving;
} Pass;

Shelf *shelf_create(Scope *scope, const Equations *equations) {
    const int bodies = equations->model->scene->body_count;
    Shelf *shelf = NEW(scope, Shelf, 1);
    *shelf = (Shelf){scope, equations, .has_body = NEW(scope, bool, bodies),
                     .sums = scope_allocate(scope, (size_t)bodies, sizeof(double[SUMS]))};
    return shelf;
}

void shelf_clear(Shelf *shelf) {
    memset(shelf->has_body, 0, (size_t)shelf->equations->model->scene->body_count * sizeof(bool));
}

static void measure_change(const void *context, Index begin, Index end, double *sums) {
    const Pass *pass = context;
    const Model *model = pass->shelf->equations->model;
    const Vec3 *u = pass->u, *old = pass->shelf->u;
    const MatrixPart *parts = pass->matrix->parts;
    for (Index row = pass->body->first_node + begin; row < pass->body->first_node + end; row++) {
        const Vec3 own = sub(u[row], old[row]);
        double most = 0;
        for (const MatrixPart *part = parts; part < parts + FIXED_PARTS; part++)
            for (Index k = part->first[row]; k < part->first[row + 1]; k++) {
                const Index column = part->columns[k];
                const Vec3 change = sub(sub(u[column], old[column]), own);
                most = dot(change, change) > most ? dot(change, change) : most;
            }
        const double squared = most / (model->spacing[row] * model->spacing[row]);
        sums[CHANGED_EDGES] += squared > MOST_CHANGE * MOST_CHANGE;
        sums[FALSE_STIFFNESS] += squared * model->stiffness[row];
    }
}

static void drop_old_bodies(Shelf *shelf, const BlockMatrix *matrix, const Vec3 *u) {
    const Model *model = shelf->equations->model;
    const int bodies = model->scene->body_count;
    memset(shelf->sums, 0, (size_t)bodies * sizeof *shelf->sums);
    for (int b = 0; b < bodies; b++) {
        const Body *body = &model->bodies[b];
        if (shelf->has_body[b])
            parallel_sum(model->team->threads, body->end_node - body->first_node, measure_change,
                         &(Pass){shelf, matrix, body, u}, SUMS, shelf->sums[b]);
    }
    team_sum(model->team, *shelf->sums, SUMS * bodies);
    for (int b = 0; b < bodies; b++)
        shelf->has_body[b] &=
            shelf->sums[b][CHANGED_EDGES] == 0 &&
            shelf->sums[b][FALSE_STIFFNESS] <
                MOST_FALSE_STIFFNESS * shelf->equations->inertia * model->bodies[b].mass;
}

static void copy_rows(const void *context, Index begin, Index end) {
    const Pass *pass = context;
    for (int p = 0; p < FIXED_PARTS; p++) {
        const MatrixPart *part = &pass->matrix->parts[p];
        const Index *first = part->first + pass->body->first_node;
        if (first[end] == first[begin])
            continue;
        Block *own = part->blocks + first[begin], *kept = pass->shelf->blocks[p] + first[begin];
        memcpy(pass->is_saving ? kept : own, pass->is_saving ? own : kept,
               (size_t)(first[end] - first[begin]) * sizeof(Block));
    }
}

static bool is_shelved(const Model *model, const Term *term) {
    return term->type == &assembly_term &&
           (term->role == ROLE_ELASTIC || term->role == ROLE_DAMPING) &&
           model->bodies[term->body].scene->type == BODY_SOLID;
}

static void add_terms(const Shelf *shelf, const Point *point, bool of_shelf, BlockMatrix *matrix) {
    const Model *model = shelf->equations->model;
    EACH_TERM (model, term)
        if (term->type->hessian && is_shelved(model, term) == of_shelf &&
            !(of_shelf && shelf->has_body[term->body]))
            term->type->hessian(term->self, point, shelf->convexity, matrix);
}

void shelf_linearize(Shelf *shelf, const Iterate *iterate, double convexity, const double *shifts,
                     BlockMatrix *matrix) {
    const Model *model = shelf->equations->model;
    const Layout *layout = model->layout;
    for (int p = 0; p < FIXED_PARTS && !shelf->u; p++)
        shelf->blocks[p] = NEW(shelf->scope, Block, matrix->parts[p].first[layout->owned]);
    shelf->u = shelf->u ? shelf->u : model_field(shelf->scope, model);
    if (convexity != shelf->convexity)
        shelf_clear(shelf);
    shelf->convexity = convexity;
    drop_old_bodies(shelf, matrix, iterate->u);

    const Point point = {iterate->u, iterate->v, shelf->equations->velocity_rate};
    matrix_begin(matrix);
    add_terms(shelf, &point, true, matrix);
    for (Index node = 0; node < layout->count; node++)
        if (!shelf->has_body[model->body_of[node]])
            shelf->u[node] = iterate->u[node];
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        if (body->scene->type != BODY_SOLID)
            continue;
        parallel_for(model->team->threads, body->end_node - body->first_node, copy_rows,
                     &(Pass){shelf, matrix, body, .is_saving = !shelf->has_body[b]});
        shelf->has_body[b] = true;
    }
    add_terms(shelf, &point, false, matrix);
    model_add_links(model, iterate->u, matrix);
    equations_add_inertia(shelf->equations, iterate, convexity, shifts, matrix);
}
