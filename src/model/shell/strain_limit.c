#include "model/shell/strain_limit.h"

#include "base/loop.h"
#include "model/assembly/memory.h"
#include "model/assembly/placing.h"
#include "model/assembly/sites.h"
#include "model/assembly/window.h"
#include "model/shell/provot.h"
#include "physics/shell/limit.h"

#include <stdio.h>
#include <string.h>

// The barrier acts on this share of the way to the limit, and starts so many times as stiff as the
// material.
static const double WIDTH = 0.2, STIFFENING = 30;
// A step may end once every room is this share of its knee's. Below the least room, the barrier's
// stress is millions of times what the material has at the limit.
static const double NEAR_KNEE = 0.6, LEAST_ROOM = 0.015;
// In statics an iterate may be stretched many times over on its way to a shape within the limit. So
// there a triangle counts as pulled past it only once its strain changes by less than this share.
static const double CALM = 0.1;

// Over some cells.
typedef struct {
    double overshoot; // the most that a room lacks of NEAR_KNEE, or 0
    double tightness; // 1 less the least knee
} Tally;

typedef struct {
    Assembly assembly; // first, so that its methods take this too
    const Model *model;
    const Body *body;
    double parameters[LIMIT_PARAMETERS];
    Tally *tallies, tally; // of each run, and of the body at the last revision
    bool is_static;
    Vec3 *start;
    CellRows allowances; // as last settled
} Limit;

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    return ((const Limit *)self)->model->is_explicit ? 0 : assembly_gradient(self, point, gradient);
}

typedef struct {
    const Limit *limit;
    Point point;
    double calm; // see limit_move_knee()
} Pass;

static void move_knees(const void *context, Index run) {
    const Pass *pass = context;
    const Assembly *assembly = &pass->limit->assembly;
    Window window;
    window_open(&window, assembly, &pass->point, run);
    Tally tally = {0};
    for (Index batch = window.first; batch < window.end; batch++) {
        Wide *constants = assembly->stencils->constants + LIMIT_CONSTANTS * batch;
        const Wide room = limit_move_knee(window_batch(&window, batch), pass->calm, constants),
                   next = constants[LIMIT_KNEE];
        for (int lane = 0; lane < LANES; lane++) {
            tally.overshoot = fmax(tally.overshoot, NEAR_KNEE * next[lane] - room[lane]);
            tally.tightness = fmax(tally.tightness, 1 - next[lane]);
        }
    }
    pass->limit->tallies[run] = tally;
}

static Verdict revise(void *self, const Vec3 *u, double share) {
    Limit *limit = self;
    if (limit->model->is_explicit)
        return (Verdict){.share = 1};
    const Stencils *stencils = limit->assembly.stencils;
    parallel_tasks(stencils->threads, stencils->run_count, move_knees,
                   &(Pass){limit, {u}, limit->is_static ? CALM * share : INFINITY});
    Tally tally = {0};
    for (const Tally *run = limit->tallies; run < limit->tallies + stencils->run_count; run++)
        tally =
            (Tally){fmax(tally.overshoot, run->overshoot), fmax(tally.tightness, run->tightness)};
    team_max(limit->model->team, (double *)&tally, sizeof tally / sizeof(double));
    const bool has_changed = tally.tightness + limit->tally.tightness > 0;
    limit->tally = tally;
    return (Verdict){has_changed, tally.overshoot > 0, 1,
                     1 - tally.tightness < LEAST_ROOM ? LIMIT_TROUBLE : NULL};
}

static void begin(void *self, const Point *start, Span span) {
    Limit *limit = self;
    limit->is_static = span.inertia == 0;
    if (limit->model->is_explicit)
        return;
    model_copy_field(limit->model, start->u, limit->start);
    layout_share(limit->model->layout, limit->start);
    revise(self, limit->start, 1);
}

// Between steps the law holds as it is, so that a checkpoint needs no knees.
static void drop_knees(void *self) {
    const Limit *limit = self;
    const Stencils *stencils = limit->assembly.stencils;
    for (Index batch = 0; batch < stencils->batch_count && !limit->model->is_explicit; batch++)
        stencils->constants[LIMIT_CONSTANTS * batch + LIMIT_KNEE] = wide(0);
}

static double *allowance_of(const Limit *limit, Index stencil) {
    return cell_row(&limit->allowances, limit->assembly.stencils->origin[stencil]);
}

// Taking back what a triangle does not need costs no energy.
static void shrink_allowances(const void *context, Index run) {
    const Pass *pass = context;
    const Stencils *stencils = pass->limit->assembly.stencils;
    Window window;
    window_open(&window, &pass->limit->assembly, &pass->point, run);
    for (Index batch = window.first; batch < window.end; batch++) {
        Wide *allowance = stencils->constants + LIMIT_CONSTANTS * batch + LIMIT_ALLOWANCE;
        const Wide needed = limit_needed_allowance(window_batch(&window, batch));
        *allowance = wide_select(needed < *allowance, needed, *allowance);
        for (int lane = 0; lane < batch_lanes(stencils, batch); lane++)
            *allowance_of(pass->limit, LANES * batch + lane) = (*allowance)[lane];
    }
}

// An implicit step is settled as soon as it is committed.
static void commit(void *self, const Vec3 *u) {
    const Limit *limit = self;
    const Stencils *stencils = limit->assembly.stencils;
    if (!limit->model->is_explicit)
        parallel_tasks(stencils->threads, stencils->run_count, shrink_allowances,
                       &(Pass){limit, {u}});
}

static void rewind_to_settled(void *self) {
    const Limit *limit = self;
    Stencils *stencils = limit->assembly.stencils;
    drop_knees(self);
    for (Index k = 0; k < stencils->count && !limit->model->is_explicit; k++)
        stencils_set_constants(stencils, k, LIMIT_ALLOWANCE, 1, allowance_of(limit, k));
}

static const char *blame(const void *self, Spot *spot) {
    const Limit *limit = self;
    if (limit->tally.overshoot == 0 && 1 - limit->tally.tightness >= LEAST_ROOM)
        return NULL;
    const size_t length = strlen(spot->text);
    snprintf(spot->text + length, sizeof spot->text - length,
             ", with body '%s' at its strain limit of %g", limit->body->scene->name,
             limit->body->scene->strain_limit);
    return LIMIT_CURE;
}

static const Stepping stepping = {.begin = begin,
                                  .revise = revise,
                                  .commit = commit,
                                  .settle = drop_knees,
                                  .rewind = rewind_to_settled,
                                  .blame = blame};
static const TermType limit_term = {add_gradient, assembly_hessian, assembly_cliques,
                                    .stepping = &stepping};

static Stencils *arrange(const Model *model, const Body *body) {
    Stencils *stencils = cell_stencils(model, body, &limit_kernel);
    for (Index k = 0; k < stencils->count; k++) {
        const RestShape shape = cell_shape(body, stencils->origin[k]);
        const Bulk bulk = body_bulk(body, stencils->origin[k]);
        double constants[LIMIT_CONSTANTS] = {[LIMIT_STIFFNESS] = STIFFENING * bulk.density *
                                                                 bulk.wave_speed * bulk.wave_speed};
        membrane_prepare(&shape, bulk.uv_scale, constants);
        stencils_set_constants(stencils, k, 0, LIMIT_CONSTANTS, constants);
    }
    return stencils;
}

static double green_strain(double stretch) {
    return stretch + stretch * stretch / 2;
}

static void add_barrier(Model *model, const Body *body, Vec3 *start) {
    const double most = body->scene->strain_limit;
    Stencils *stencils = arrange(model, body);
    Limit *limit = NEW(model->scope, Limit, 1);
    *limit = (Limit){*assembly_create(model->scope, &limit_kernel, stencils, limit->parameters, 0),
                     model,
                     body,
                     {green_strain(most), green_strain(most) - green_strain((1 - WIDTH) * most)},
                     NEW(model->scope, Tally, stencils->run_count),
                     .start = start,
                     .allowances = cell_rows_create(model, body, "limit_allowance", 1)};
    model_add_elastic_term(model, &limit_term, limit, body);
}

// A limited shell bears any force: one too great tears the limit, and is no instability.
void add_strain_limits(Model *model) {
    Vec3 *start = NULL;
    EACH_BODY (model, body) {
        if (body->scene->strain_limit == 0)
            continue;
        start = start ? start : model_field(model->scope, model);
        add_barrier(model, body, start);
        for (Index node = body->first_node; node < body->end_node; node++)
            model->force_limit[node] *= 1e15;
    }
    for (int s = 0; s < model->scene->stage_count && start && !model->provot; s++)
        if (stage_is_explicit(&model->scene->stages[s]))
            model->provot = provot_create(model);
}

static void complain_of_overstretch(const Limit *limit, const Vec3 *u, Index run) {
    const Model *model = limit->model;
    const Stencils *stencils = limit->assembly.stencils;
    const Piece *piece = &limit->body->piece;
    Window window;
    window_open(&window, &limit->assembly, &(Point){u}, run);
    for (Index batch = window.first; batch < window.end; batch++) {
        const Wide stretch = membrane_stretch(window_batch(&window, batch));
        for (int lane = 0; lane < batch_lanes(stencils, batch); lane++) {
            const Index k = LANES * batch + lane;
            if (stretch[lane] > limit->body->scene->strain_limit)
                complain(model->scope, piece->cell_id[stencils->origin[k]],
                         limit->body->scene->limit_place,
                         "the start is stretched by %.3g, past the strain limit, in %s; raise the "
                         "limit, lessen `initial` or the misfit of `uv_scale`, or let the "
                         "constraints' displacements grow from 0 with t",
                         stretch[lane], model_spot(model, stencils->nodes[3 * k]).text);
        }
    }
}

// The next after `term`, or the first after NULL.
static const Term *next_limit(const Model *model, const Term *term) {
    for (term = term ? term + 1 : model->terms.items;
         term < model->terms.items + model->terms.count; term++)
        if (term->type == &limit_term)
            return term;
    return NULL;
}

void refuse_overstretch(const Model *model, Vec3 *u) {
    for (const Term *term = next_limit(model, NULL); term; term = next_limit(model, term)) {
        const Limit *limit = term->self;
        layout_share(model->layout, u);
        for (Index run = 0; run < limit->assembly.stencils->run_count; run++)
            complain_of_overstretch(limit, u, run);
    }
    team_agree(model->team, model->scope);
}

void allow_present_stretch(const Model *model, Vec3 *u) {
    for (const Term *term = next_limit(model, NULL); term; term = next_limit(model, term)) {
        const Stencils *stencils = ((const Limit *)term->self)->assembly.stencils;
        layout_share(model->layout, u);
        for (Index batch = 0; batch < stencils->batch_count; batch++)
            stencils->constants[LIMIT_CONSTANTS * batch + LIMIT_ALLOWANCE] = wide(INFINITY);
        commit(term->self, u);
    }
}
