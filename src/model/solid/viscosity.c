#include "model/solid/viscosity.h"

// All the viscous cells, as they act in static stages.
struct Creep {
    const Model *model;
    LIST(const Assembly *) assemblies;
    Vec3 *start, *rate, *settled_rate;
    double step, settled_step; // the first is 0 between steps
};

Point viscous_point(const Model *model, const Vec3 *u, const Vec3 *v) {
    const Creep *creep = model->creep;
    if (v || !creep)
        return (Point){u, v};
    if (creep->step == 0)
        return (Point){u, creep->settled_rate, .lag = creep->settled_step};
    for (Index node = 0; node < model->layout->count; node++)
        creep->rate[node] = scale(1 / creep->step, sub(u[node], creep->start[node]));
    return (Point){u, creep->rate, 1 / creep->step, creep->step};
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Creep *creep = self;
    if (point->v)
        return 0;
    const Point creeping = viscous_point(creep->model, point->u, NULL);
    for (Index k = 0; k < creep->assemblies.count; k++)
        assembly_gradient((void *)creep->assemblies.items[k], &creeping, gradient);
    return 0;
}

static void add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    const Creep *creep = self;
    if (point->v)
        return;
    const Point creeping = viscous_point(creep->model, point->u, NULL);
    for (Index k = 0; k < creep->assemblies.count; k++)
        assembly_hessian((void *)creep->assemblies.items[k], &creeping, convexity, matrix);
}

static void begin(void *self, const Point *start, Span span) {
    Creep *creep = self;
    creep->step = start->v ? 0 : span.to - span.from;
    if (start->v)
        return;
    model_copy_field(creep->model, start->u, creep->start);
    layout_share(creep->model->layout, creep->start);
}

static void commit(void *self, const Vec3 *u) {
    Creep *creep = self;
    const Index count =
        creep->step > 0 || creep->settled_step > 0 ? creep->model->layout->count : 0;
    const Vec3 *rate = viscous_point(creep->model, u, NULL).v;
    for (Index node = 0; node < count; node++)
        creep->settled_rate[node] = creep->step > 0 && rate ? rate[node] : vec3(0, 0, 0);
    creep->settled_step = creep->step;
    creep->step = 0;
}

static void rewind_to_settled(void *self) {
    Creep *creep = self;
    creep->step = 0;
    layout_share(creep->model->layout, creep->settled_rate);
}

static const Stepping stepping = {.begin = begin, .commit = commit, .rewind = rewind_to_settled};
static const TermType creep_term = {add_gradient, add_hessian, .stepping = &stepping};

static Creep *create_creep(Model *model) {
    Scope *scope = model->scope;
    Creep *creep = NEW(scope, Creep, 1);
    *creep = (Creep){model, .start = model_field(scope, model), model_field(scope, model),
                     model_field(scope, model)};
    model_keep_field(model, "creep_rate", creep->settled_rate);
    KEEP(model->registry, "state/creep_step", creep->settled_step);
    model_add_term(model, &creep_term, creep, ROLE_LOAD);
    return creep;
}

void add_viscosity(Model *model, CellSet *set, const Kernel *damping, double viscosity) {
    Assembly *viscous = assembly_create(model->scope, damping, set->assembly->stencils, NULL, 1);
    viscous->moduli = (Moduli){viscosity};
    set->viscous = viscous;
    model_add_damping_term(model, viscous, set->body);
    if (!model->creep)
        model->creep = create_creep(model);
    *APPEND(model->scope, model->creep->assemblies) = viscous;
}
