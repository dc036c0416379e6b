#include "model/loads/couples.h"

#include "model/constraints/mounts.h"
#include "model/rigid/rigid.h"
#include "model/rod/strands.h"

typedef struct {
    Mount mount;
    double share;
} Couple;

typedef struct {
    const SceneLoad *given;
    const double *factor;
    Mounts mounts;
    LIST(Couple) items;
    Vec3 moment; // at the time last set
} Couples;

static WideVec gradient_moment(const Couples *couples, const Couple *couple) {
    return to_lanes(scale(-couple->share * *couples->factor, couples->moment));
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Couples *couples = self;
    mounts_fetch(&couples->mounts, &(Point){point->u});
    for (const Couple *couple = couples->items.items;
         couple < couples->items.items + couples->items.count; couple++) {
        const Turning turning = mount_turning(&couples->mounts, &couple->mount);
        mount_add_moment(&couples->mounts, &couple->mount, &turning,
                         gradient_moment(couples, couple));
    }
    mounts_return(&couples->mounts, gradient);
    return 0;
}

static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    const Couples *couples = self;
    mounts_fetch(&couples->mounts, &(Point){point->u});
    matrix_offer_links(matrix, NULL, 0);
    for (const Couple *couple = couples->items.items;
         couple < couples->items.items + couples->items.count; couple++) {
        const Turning turning = mount_turning(&couples->mounts, &couple->mount);
        Blocks blocks;
        clear_blocks(2, &blocks);
        turning_add_curvature(&turning,
                              wide_scale(wide(1 - convexity), gradient_moment(couples, couple)), 0,
                              &blocks);
        mounts_link(matrix, &couple->mount, NULL, &blocks);
    }
}

static void set_time(void *self, double time) {
    Couples *couples = self;
    couples->moment = vector_value(&couples->given->vector, vec3(0, 0, 0), time);
    if (!is_finite(couples->moment))
        complain(couples->mounts.model->scope, 0, couples->given->place,
                 "load '%s' is not a finite number at t = %g", couples->given->name, time);
}

static const TermType couples_term = {add_gradient, add_hessian, .set_time = set_time};

static void load_segments(Couples *couples, const Body *body, const Patch *selected, double share) {
    const Model *model = couples->mounts.model;
    const SegmentEnds ends =
        segment_ends_at(model->scope, model, body, selected->nodes, selected->count);
    for (const SegmentEnd *at = ends.items; at < ends.items + ends.count; at++) {
        const Index beyond = (at->end ? body->strands->after : body->strands->before)[at->cell];
        *APPEND(model->scope, couples->items) =
            (Couple){mount_on_cell(model, body, at->cell, piece_cell(&body->piece, at->cell),
                                   (double[]){0.5, 0.5}),
                     beyond == NO_SEGMENT ? share : share / 2};
    }
}

static void load_parts(Couples *couples, const Body *body, const Patch *selected, double share) {
    const Model *model = couples->mounts.model;
    double *shares = NEW(model->scope, double, body->piece.component_total);
    for (Index k = 0; k < selected->count; k++)
        shares[model_component(model, selected->nodes[k])]++;
    team_sum(model->team, shares, body->piece.component_total);
    for (Index p = 0; p < body->piece.component_total; p++)
        if (shares[p] > 0 && body->parts[p].home.rank == model->team->rank)
            *APPEND(model->scope, couples->items) = (Couple){
                mount_on_part(&body->parts[p], body->parts[p].shape.center), share * shares[p]};
}

void add_couples(Model *model, const SceneLoad *given, const double *factor,
                 const Patch *selected) {
    const Body *body = &model->bodies[given->body];
    Couples *couples = NEW(model->scope, Couples, 1);
    *couples = (Couples){given, factor, {model}};
    (is_rigid(body) ? load_parts : load_segments)(couples, body, selected,
                                                  1 / team_total(model->team, selected->count));
    for (Index k = 0; k < couples->items.count; k++)
        mounts_add(&couples->mounts, &couples->items.items[k].mount);
    mounts_open(&couples->mounts);
    model_add_term(model, &couples_term, couples, ROLE_LOAD);
}
