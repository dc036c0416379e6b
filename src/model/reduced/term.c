#include "model/reduced/term.h"

#include "model/reduced/reduced.h"

typedef struct {
    const Model *model;
    const Body *body;
    Cliques parts;
} Modal;

static const double *q_of(const Modal *modal, Index p, const Vec3 *field) {
    return (const double *)(field + modal->body->parts[p].first_mode);
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Modal *modal = self;
    const Body *body = modal->body;
    double energy = 0;
    EACH_PART_HERE (modal->model, body, p)
        energy +=
            polynomial_add_gradient(body->reduction->forces[p].elastic, q_of(modal, p, point->u),
                                    (double *)(gradient + body->parts[p].first_mode));
    return energy;
}

static void add_stiffness(const Modal *modal, Index p, Polynomial *polynomial, const Vec3 *u,
                          double factor, BlockMatrix *matrix) {
    if (factor == 0)
        return;
    const double *stiffness = polynomial_stiffness(polynomial, q_of(modal, p, u));
    const int size = modal->body->reduction->size;
    const Index first = modal->body->parts[p].first_mode;
    for (int i = 0; i < size; i++) {
        Block *blocks = matrix_block(matrix, matrix_slot(matrix, first + i / 3, first));
        for (int j = 0; j < size; j++)
            blocks[j / 3].column[j % 3].at[i % 3] += factor * stiffness[pair_index(i, j)];
    }
}

// That of the damping too.
static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    const Modal *modal = self;
    const double viscous =
        point->v ? modal->body->scene->stiffness_damping * point->velocity_rate : 0;
    EACH_PART_HERE (modal->model, modal->body, p) {
        const PartForces *forces = &modal->body->reduction->forces[p];
        add_stiffness(modal, p, forces->elastic, point->u, 1 - convexity, matrix);
        add_stiffness(modal, p, forces->material, point->u, convexity + viscous, matrix);
    }
}

static Cliques list_parts(const void *self) {
    return ((const Modal *)self)->parts;
}

static double add_drag(void *self, const Point *point, Vec3 *gradient) {
    const Modal *modal = self;
    const Body *body = modal->body;
    EACH_PART_HERE (modal->model, body, p)
        add_symmetric_product(
            body->reduction->size,
            polynomial_stiffness(body->reduction->forces[p].material, q_of(modal, p, point->u)),
            body->scene->stiffness_damping, q_of(modal, p, point->v),
            (double *)(gradient + body->parts[p].first_mode));
    return 0;
}

static const TermType elastic_term = {add_gradient, add_hessian, list_parts};
static const TermType drag_term = {.gradient = add_drag};

// Contact couples a part's masses to its q, and the preconditioner is to know that.
static Cliques list_nodes(Scope *scope, const Model *model, const Body *body) {
    const int size = MASSES + body_modal_nodes(body);
    Index *nodes = NEW(scope, Index, body->end_of_packs - body->end_node), count = 0;
    EACH_PART_HERE (model, body, p)
        for (int k = 0; k < size; k++)
            nodes[count++] = part_node(&body->parts[p], k).node;
    return (Cliques){size, count / size, nodes};
}

void add_reduced_terms(Model *model) {
    EACH_REDUCED (model, body) {
        Modal *modal = NEW(model->scope, Modal, 1);
        *modal = (Modal){model, body, list_nodes(model->scope, model, body)};
        model_add_elastic_term(model, &elastic_term, modal, body);
        if (body->scene->stiffness_damping > 0)
            model_add_term(model, &drag_term, modal, ROLE_DAMPING);
    }
}

void reduced_set_forces(const Body *body, Index part, const double *products) {
    const Reduction *reduction = body->reduction;
    reduction->forces[part] =
        (PartForces){polynomial_create(reduction->forces_scope, reduction->size, products, true),
                     polynomial_create(reduction->forces_scope, reduction->size, products, false)};
}

void reduced_set_stiffness(const Model *model) {
    static const double rest[LIMIT_REDUCED_MODES];
    EACH_REDUCED (model, body) {
        const int size = body->reduction->size;
        EACH_PART_HERE (model, body, p) {
            const double *stiffness =
                polynomial_stiffness(body->reduction->forces[p].elastic, rest);
            double largest = 0;
            for (int j = 0; j < size; j++)
                largest = fmax(largest, stiffness[pair_index(j, j)]);
            for (int k = 0; k < body_modal_nodes(body); k++) {
                const Index node = body->parts[p].first_mode + k;
                model->stiffness[node] = stiffness[pair_index(3 * k, 3 * k)];
                model->force_limit[node] = largest * wild_distance(body);
            }
        }
    }
}
