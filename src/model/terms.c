// The model's list of terms, and the sums of their gradients and Hessians.
#include "model/model.h"

#include "base/loop.h"
#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/reduced/links.h"
#include "model/reduced/reduced.h"
#include "model/rigid/rigid.h"

#include <string.h>

void model_add_term(Model *model, const TermType *type, void *self, Role role) {
    *APPEND(model->scope, model->terms) = (Term){type, self, role};
    model->damped |= role == ROLE_DAMPING;
}

void model_add_elastic_term(Model *model, const TermType *type, void *self, const Body *body) {
    *APPEND(model->scope, model->terms) =
        (Term){type, self, ROLE_ELASTIC, (int)(body - model->bodies)};
}

void model_add_damping_term(Model *model, Assembly *assembly, const Body *body) {
    model_add_term(model, &assembly_term, assembly, ROLE_DAMPING);
    model->terms.items[model->terms.count - 1].body = (int)(body - model->bodies);
}

void model_set_time(Model *model, double time, double duration) {
    constraints_set_time(model->constraints, time, duration);
    loads_set_time(model->loads, time);
    if (duration > 0)
        loads_raise_force_limits(model->loads, duration);
    EACH_TERM (model, term)
        if (term->type->set_time)
            term->type->set_time(term->self, time);
}

static void clear_gradients(const void *context, Index begin, Index end) {
    const Forces *forces = context;
    if (!forces->contact_alone)
        memset(forces->conservative + begin, 0, (size_t)(end - begin) * sizeof(Vec3));
    if (!forces->contact_alone && forces->other != forces->conservative)
        memset(forces->other + begin, 0, (size_t)(end - begin) * sizeof(Vec3));
    if (forces->contact)
        memset(forces->contact + begin, 0, (size_t)(end - begin) * sizeof(Vec3));
}

void model_gather(const Model *model, const Vec3 *u, Vec3 *forces) {
    rigids_gather(model, forces);
    reduced_gather(model, u, forces);
}

void model_forces(const Model *model, Vec3 *u, Vec3 *v, Forces *forces) {
    phase_begin(model->phases, PHASE_HALO);
    layout_share(model->layout, u);
    if (v && model->damped)
        layout_share(model->layout, v);
    phase_end(model->phases, PHASE_HALO);
    phase_begin(model->phases, PHASE_FORCES);
    parallel_for(model->team->threads, model->layout->count, clear_gradients, forces);
    memset(forces->energy, 0, sizeof forces->energy);
    phase_end(model->phases, PHASE_FORCES);

    EACH_TERM (model, term) {
        if ((term->role == ROLE_DAMPING && !v) ||
            (forces->contact_alone && term->role != ROLE_CONTACT))
            continue;
        const Phase phase = term->role == ROLE_CONTACT ? PHASE_CONTACT : PHASE_FORCES;
        phase_begin(model->phases, phase);
        Vec3 *gradient = term->role == ROLE_CONTACT && forces->contact ? forces->contact
                         : has_potential(term->role)                   ? forces->conservative
                                                                       : forces->other;
        const double energy = term->type->gradient(term->self, &(Point){u, v}, gradient);
        forces->energy[term->role] += energy;
        if (forces->of_body && term->role == ROLE_ELASTIC)
            forces->of_body[term->body] += energy;
        phase_end(model->phases, phase);
    }
    if (forces->stay_on_vertices)
        return;
    if (!forces->contact_alone)
        model_gather(model, u, forces->conservative);
    if (!forces->contact_alone && forces->other != forces->conservative)
        model_gather(model, u, forces->other);
    if (forces->contact)
        model_gather(model, u, forces->contact);
}

BlockMatrix *model_matrix(Scope *scope, const Model *model) {
    Cliques *cliques = NEW(scope, Cliques, model->terms.count);
    int count = 0;
    EACH_TERM (model, term) {
        if (term->type->cliques && term->role != ROLE_DAMPING) // which shares its stencils
            cliques[count++] = term->type->cliques(term->self);
    }
    return matrix_create(scope, model->team, model->layout, cliques, count);
}

void model_add_hessian(const Model *model, const Point *point, double convexity,
                       BlockMatrix *matrix) {
    EACH_TERM (model, term) {
        if (term->type->hessian && (term->role != ROLE_DAMPING || point->v))
            term->type->hessian(term->self, point, convexity, matrix);
    }
    model_add_links(model, point->u, matrix);
}

void model_add_links(const Model *model, const Vec3 *u, BlockMatrix *matrix) {
    reduced_map_links(model, u, matrix);
    matrix_add_links(matrix);
}
