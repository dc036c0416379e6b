#include "model/rod/tension.h"

#include "base/loop.h"
#include "model/assembly/placing.h"
#include "physics/rod/stretch.h"

#include <stdio.h>
#include <string.h>

static const double MOST_STRAIN = 1e-5, AIMED_STRAIN = 1e-6;
// A rod that stays too long when it is so many times stiffer within one step is being pulled apart.
static const double MOST_STIFFENING = 1e12;

struct Tensions {
    Assembly exact, linear, drag;
    const Model *model;
    const Body *body;
    double parameters[STRETCH_PARAMETERS];
    Index *stencil_of;        // each cell that has one
    bool *is_inextensible;    // of each stencil
    bool has_inextensible;    // on any rank
    double firmness, settled; // the factor on those stencils' stiffness
    bool is_stepping;         // implicitly
    bool has_moved;           // in this step
    bool has_excess, is_torn;
};

static double change_of(const Tensions *tension, Index k, const Vec3 *u) {
    const Index cell = tension->exact.stencils->origin[k];
    return elongation(segment_side(tension->body, cell), segment_moved(tension->body, cell, u));
}

static double elastic_tension(const Tensions *tension, Index k, const Vec3 *u) {
    return stencils_constant(tension->exact.stencils, k, STRETCH_STIFFNESS) *
           change_of(tension, k, u);
}

static double whole_tension(const Tensions *tension, Index k, const Vec3 *u) {
    return elastic_tension(tension, k, u) +
           stencils_constant(tension->exact.stencils, k, STRETCH_EXCESS);
}

double segment_tension(const Body *body, Index cell, const Vec3 *u) {
    return whole_tension(body->tension, body->tension->stencil_of[cell], u);
}

static Reference *reference_of(const Tensions *tension, Index k) {
    return &tension->model
                ->references[tension->body->pack_node[tension->exact.stencils->origin[k]]];
}

static void set_excess(const Tensions *tension, Index k, double excess) {
    reference_of(tension, k)->excess = excess;
    stencils_set_constant(tension->exact.stencils, k, STRETCH_EXCESS, excess);
}

static void set_firmness(Tensions *tension, double firmness) {
    Stencils *stencils = tension->exact.stencils;
    tension->firmness = firmness;
    for (Index k = 0; k < stencils->count; k++)
        stencils_set_constant(stencils, k, STRETCH_STIFFNESS,
                              segment_section(tension->body, stencils->origin[k]).stretching *
                                  (tension->is_inextensible[k] ? firmness : 1) /
                                  stencils_constant(stencils, k, STRETCH_LENGTH));
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    Tensions *tension = self;
    return assembly_gradient(tension->is_stepping ? &tension->linear : &tension->exact, point,
                             gradient);
}

static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    Tensions *tension = self;
    assembly_hessian(tension->is_stepping ? &tension->linear : &tension->exact, point, convexity,
                     matrix);
}

// Implicit steps damp the change of length instead, in the linear kernel.
static double add_drag(void *self, const Point *point, Vec3 *gradient) {
    Tensions *tension = self;
    return tension->model->is_explicit ? assembly_gradient(&tension->drag, point, gradient) : 0;
}

typedef struct {
    const Tensions *tension;
    const Vec3 *u;
} Pass;

static void linearize_start(const void *context, Index begin, Index end) {
    const Pass *pass = context;
    Stencils *stencils = pass->tension->exact.stencils;
    for (Index k = begin; k < end; k++) {
        const Vec3 moved = segment_moved(pass->tension->body, stencils->origin[k], pass->u);
        stencils_set_constants(stencils, k, STRETCH_MOVED, 3, moved.at);
        stencils_set_constant(stencils, k, STRETCH_START, change_of(pass->tension, k, pass->u));
        stencils_set_constant(stencils, k, STRETCH_TENSION,
                              whole_tension(pass->tension, k, pass->u));
    }
}

static void begin(void *self, const Point *start, Span span) {
    Tensions *tension = self;
    const Model *model = tension->model;
    const Index count = tension->exact.stencils->count;
    tension->is_stepping = !model->is_explicit;
    for (Index k = 0; model->is_explicit && tension->has_excess && k < count; k++)
        set_excess(tension, k, 0);
    tension->has_excess = tension->is_stepping;
    if (!tension->is_stepping)
        return;
    tension->has_moved = tension->is_torn = false;
    tension->parameters[STRETCH_VISCOSITY] =
        span.inertia > 0 ? tension->body->scene->stiffness_damping / (span.to - span.from) : 0;
    parallel_for(model->team->threads, count, linearize_start, &(Pass){tension, start->u});
}

// Of the inextensible segments on all ranks: the largest strain, and that which their tensions ask
// for. The rest of it is the error of a straight move.
typedef struct {
    double actual, foreseen;
} Strains;

static Strains measure_strains(const Tensions *tension, const Vec3 *u) {
    const Stencils *stencils = tension->exact.stencils;
    Strains most = {0};
    for (Index k = 0; k < stencils->count; k++) {
        const double length = stencils_constant(stencils, k, STRETCH_LENGTH);
        if (!tension->is_inextensible[k])
            continue;
        most.actual = fmax(most.actual, fabs(change_of(tension, k, u)) / length);
        most.foreseen =
            fmax(most.foreseen, fabs(stencils_constant(stencils, k, STRETCH_TENSION)) /
                                    (stencils_constant(stencils, k, STRETCH_STIFFNESS) * length));
    }
    team_max(tension->model->team, (double *)&most, 2);
    return most;
}

// The stiffness rises by powers of 4, so that round-off seldom changes it.
static Verdict revise(void *self, const Vec3 *u, double share) {
    Tensions *tension = self;
    if (!tension->is_stepping)
        return (Verdict){.share = 1};
    share = tension->parameters[STRETCH_SHARE] = tension->has_moved ? share : 0;
    tension->has_moved = true;
    assembly_remember(&tension->linear, u);
    const Strains strains = tension->has_inextensible ? measure_strains(tension, u) : (Strains){0};
    const bool is_too_long = strains.actual > MOST_STRAIN;
    if (is_too_long && share == 1 && strains.actual < 2 * strains.foreseen)
        set_firmness(tension,
                     tension->firmness * pow(4, ceil(log(strains.actual / AIMED_STRAIN) / log(4))));
    tension->is_torn = tension->firmness > MOST_STIFFENING * tension->settled;
    return (Verdict){true, is_too_long, 1,
                     tension->is_torn ? "an inextensible rod could not keep its length" : NULL};
}

static void note_excess(const void *context, Index begin, Index end) {
    const Pass *pass = context;
    for (Index k = begin; k < end; k++)
        set_excess(pass->tension, k,
                   stencils_constant(pass->tension->exact.stencils, k, STRETCH_TENSION) -
                       elastic_tension(pass->tension, k, pass->u));
}

static void commit(void *self, const Vec3 *u) {
    Tensions *tension = self;
    if (tension->is_stepping)
        parallel_for(tension->model->team->threads, tension->exact.stencils->count, note_excess,
                     &(Pass){tension, u});
    tension->is_stepping = false;
}

static void settle(void *self) {
    Tensions *tension = self;
    tension->settled = tension->firmness;
}

static void rewind_to_settled(void *self) {
    Tensions *tension = self;
    tension->is_stepping = false;
    tension->has_excess = true;
    if (tension->firmness != tension->settled)
        set_firmness(tension, tension->settled);
    for (Index k = 0; k < tension->exact.stencils->count; k++)
        set_excess(tension, k, reference_of(tension, k)->excess);
}

// An inextensible rod that starts a little off its length is brought to it without a jolt.
void tension_start(Tensions *tension, const Vec3 *u) {
    for (Index k = 0; k < tension->exact.stencils->count; k++)
        if (tension->is_inextensible[k])
            set_excess(tension, k, -elastic_tension(tension, k, u));
}

static const char *blame(const void *self, Spot *spot) {
    const Tensions *tension = self;
    if (!tension->is_torn)
        return NULL;
    const size_t length = strlen(spot->text);
    snprintf(spot->text + length, sizeof spot->text - length, ", as body '%s' is pulled taut",
             tension->body->scene->name);
    return "see that the constraints and obstacles leave it its length, or let it stretch";
}

static void make_firm(void *self) {
    set_firmness(self, 1e4);
}

static const Stepping stepping = {NULL, begin, revise, NULL, commit, settle, rewind_to_settled,
                                  blame};
static const TermType tension_term = {add_gradient, add_hessian, assembly_cliques,
                                      .stepping = &stepping, make_firm};
static const TermType drag_term = {.gradient = add_drag};

static Stencils *arrange(const Model *model, const Body *body) {
    Stencils *stencils = cell_stencils(model, body, &stretch_kernel);
    for (Index k = 0; k < stencils->count; k++) {
        const Vec3 side = segment_side(body, stencils->origin[k]);
        stencils_set_constants(stencils, k, STRETCH_SIDE, 3, side.at);
        stencils_set_constant(stencils, k, STRETCH_LENGTH, norm(side));
    }
    return stencils;
}

void add_tension(Model *model, Body *body, const Point *at_rest) {
    Scope *scope = model->scope;
    const double damping = body->scene->stiffness_damping;
    const Index cell_count = piece_cell_count(&body->piece);
    Stencils *stencils = arrange(model, body);
    Tensions *tension = body->tension = NEW(scope, Tensions, 1);
    *tension = (Tensions){
        *assembly_create(scope, &stretch_kernel, stencils, NULL, 0),
        *assembly_create(scope, &linear_stretch_kernel, stencils, tension->parameters, 0),
        *assembly_create(scope, &stretch_damping_kernel, stencils, NULL, damping),
        model,
        body,
        .stencil_of = NEW(scope, Index, cell_count),
        .is_inextensible = NEW(scope, bool, stencils->count),
        .settled = 1};
    for (Index k = 0; k < stencils->count; k++) {
        const Index cell = stencils->origin[k];
        tension->stencil_of[cell] = k;
        tension->has_inextensible |= tension->is_inextensible[k] =
            rod_habit(body_material(body, body->region[cell])->parameters).is_inextensible;
    }
    tension->has_inextensible = team_any(model->team, tension->has_inextensible);
    set_firmness(tension, 1);
    KEEP(model->registry, scope_format(scope, "bodies/%s/firmness", body->scene->name),
         tension->settled);
    assembly_add_stiffness(&tension->exact, at_rest, model->stiffness);
    *APPEND(scope, model->cell_sets) = (CellSet){body, &tension->exact};
    model_add_elastic_term(model, &tension_term, tension, body);
    if (damping > 0)
        model_add_term(model, &drag_term, tension, ROLE_DAMPING);
}
