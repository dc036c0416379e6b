#include "model/stepping.h"

#include <string.h>

static Phase phase_of(const Term *term) {
    return term->role == ROLE_CONTACT ? PHASE_CONTACT : PHASE_FORCES;
}

// The next term after `term`, or the first after NULL, that holds state. Times each of them.
static const Term *next_term(const Model *model, const Term *term) {
    if (term)
        phase_end(model->phases, phase_of(term));
    for (term = term ? term + 1 : model->terms.items;
         term < model->terms.items + model->terms.count; term++)
        if (term->type->stepping) {
            phase_begin(model->phases, phase_of(term));
            return term;
        }
    return NULL;
}

#define EACH_WITH(method)                                                                          \
    for (const Term *term = next_term(model, NULL); term; term = next_term(model, term))           \
        if (term->type->stepping->method)

void terms_start(const Model *model, const Point *point, double time) {
    EACH_WITH (start)
        term->type->stepping->start(term->self, point, time);
}

void terms_begin_step(const Model *model, const Point *start, Span span) {
    EACH_WITH (begin)
        term->type->stepping->begin(term->self, start, span);
}

Verdict terms_revise(const Model *model, const Vec3 *u, double share) {
    const int body_count = model->scene->body_count;
    Verdict all = {.share = 1,
                   .pushes = memset(model->pushes, 0, (size_t)body_count * sizeof(double))};
    EACH_WITH (revise) {
        const Verdict one = term->type->stepping->revise(term->self, u, share);
        all = (Verdict){all.has_changed || one.has_changed,
                        all.is_blocked || one.is_blocked,
                        fmin(all.share, one.share),
                        all.trouble ? all.trouble : one.trouble,
                        all.is_grounded || one.is_grounded,
                        all.pushes,
                        all.goes_beyond_contact || (one.has_changed && term->role != ROLE_CONTACT)};
        for (int b = 0; one.pushes && b < body_count; b++)
            model->pushes[b] += one.pushes[b];
        for (int b = 0; one.pushes && term->role == ROLE_CONTACT && b < body_count; b++)
            model->is_touched[b] = one.pushes[b] > 0;
    }
    return all;
}

const char *terms_object(const Model *model) {
    const char *objection = NULL;
    EACH_WITH (object)
        objection = objection ? objection : term->type->stepping->object(term->self);
    return objection;
}

void terms_commit(const Model *model, const Vec3 *u) {
    EACH_WITH (commit)
        term->type->stepping->commit(term->self, u);
}

void terms_settle(const Model *model) {
    EACH_WITH (settle)
        term->type->stepping->settle(term->self);
}

void terms_rewind(const Model *model) {
    EACH_WITH (rewind)
        term->type->stepping->rewind(term->self);
}

const char *terms_blame(const Model *model, Spot *spot) {
    const char *cure = NULL;
    EACH_WITH (blame) {
        const char *own = term->type->stepping->blame(term->self, spot);
        cure = cure ? cure : own;
    }
    return cure;
}
