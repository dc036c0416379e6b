#include "solve/runge_kutta.h"

#include "model/constraints/constraints.h"
#include "model/loads/loads.h"
#include "model/stepping.h"
#include "parallel/petsc_calls.h"
#include "solve/stable_step.h"

#include <petscts.h>

// TS sees the owned nodes' displacements and then their velocities, and a clock that starts anew
// with each step. Held directions stand still there, and are set before each evaluation.
struct RungeKutta {
    TimeIntegrator *integrator;
    TS ts;
    Vec motion, tolerances;
    double period; // the stable step when the stage began
    double size;   // of the largest body

    // Within a step.
    double h, end;
    double largest[2]; // displacement and velocity
    Vec3 *u, *v, *a;
    double clock;
    const char *trouble; // the same on all ranks
    Outcome outcome;
};

static void evaluate(void *argument) {
    RungeKutta *self = argument;
    Model *model = self->integrator->model;
    const State *state = self->integrator->state;
    const double time = self->clock == self->h ? self->end : state->time + self->clock;
    model_set_time(model, time, self->clock);
    constraints_impose_targets(model->constraints, self->u);
    constraints_impose_rates(model->constraints, self->u, self->v, NULL);
    terms_begin_step(model, &(Point){state->u, state->v}, (Span){state->time, time});
    self->trouble = terms_revise(model, self->u, 1).trouble;
    if (self->trouble)
        return;
    model_forces(model, self->u, self->v, &(Forces){.conservative = self->a, .other = self->a});
    if (team_any(model->team, model_worst_force(model, self->a).ratio > 1)) {
        self->trouble = "the motion blew up";
        return;
    }
    for (Index node = 0; node < model->layout->owned; node++)
        self->a[node] =
            add_scaled(scale(1 / model->mass[node], sub(model->loads->force[node], self->a[node])),
                       -model_body(model, node)->scene->mass_damping, self->v[node]);
    constraints_impose_rates(model->constraints, self->u, self->v, self->a);
}

// Errors are judged against the largest motion within the step, so no unit matters. What the forces
// would do within a period counts too, for a start from rest; and far flight does not.
static PetscErrorCode scale_tolerances(RungeKutta *self, const Vec3 *u, const Vec3 *v,
                                       const Vec3 *a) {
    const Model *model = self->integrator->model;
    const SceneStage *stage = self->integrator->stage;
    const Index owned = model->layout->owned;
    double *largest = self->largest;
    for (Index node = 0; node < owned; node++) {
        largest[0] = fmax(largest[0], norm(u[node]));
        largest[1] = fmax(largest[1], norm(v[node]) + self->period * norm(a[node]));
    }
    team_max(model->team, largest, 2);
    const double way =
        fmax(fmin(largest[0] + self->period * largest[1], self->size), 1e-30 * self->size);
    const double speed = fmax(largest[1], 1e-4 * way / self->period);
    PetscScalar *tolerances;
    PetscCall(VecGetArrayWrite(self->tolerances, &tolerances));
    for (Index k = 0; k < 6 * owned; k++)
        tolerances[k] = stage->tolerance * (k < 3 * owned ? way : speed);
    return VecRestoreArrayWrite(self->tolerances, &tolerances);
}

static PetscErrorCode unpack(const RungeKutta *self, Vec motion) {
    const Model *model = self->integrator->model;
    const PetscScalar *values;
    PetscCall(VecGetArrayRead(motion, &values));
    model_copy_field(model, (const Vec3 *)values, self->u);
    model_copy_field(model, (const Vec3 *)values + model->layout->owned, self->v);
    return VecRestoreArrayRead(motion, &values);
}

static PetscErrorCode pack(const Model *model, const Vec3 *first, const Vec3 *second,
                           bool only_free, Vec vector) {
    PetscScalar *values;
    PetscCall(VecGetArrayWrite(vector, &values));
    for (int half = 0; half < 2; half++) {
        Vec3 *field = (Vec3 *)values + half * model->layout->owned;
        model_copy_field(model, half ? second : first, field);
        if (only_free)
            constraints_keep_free(model->constraints, field);
    }
    return VecRestoreArrayWrite(vector, &values);
}

// The state has the rates at the step's start. No failure may jump out of here, and once a step is
// lost its other stages only have to stay finite.
static PetscErrorCode find_rates(TS ts, PetscReal clock, Vec motion, Vec rates, void *context) {
    (void)ts;
    RungeKutta *self = context;
    const Model *model = self->integrator->model;
    const State *state = self->integrator->state;
    self->clock = clock;
    if (clock > 0 && !self->trouble && self->outcome == SUCCESS) {
        PetscCall(unpack(self, motion));
        self->outcome = attempt(model->scope, evaluate, self);
    }
    if (self->trouble || self->outcome != SUCCESS)
        return VecZeroEntries(rates);
    const Vec3 *u = clock > 0 ? self->u : state->u, *v = clock > 0 ? self->v : state->v,
               *a = clock > 0 ? self->a : state->a;
    PetscCall(scale_tolerances(self, u, v, a));
    return pack(model, v, a, true, rates);
}

// PETSc's default is the root mean square, in which vertices at rest hide the errors of the others.
// Only an option can change that.
static PetscErrorCode read_options_with_maximum_norm(TS ts) {
    static const char option[] = "-ts_adapt_wnormtype";
    PetscBool is_chosen;
    PetscCall(PetscOptionsHasName(NULL, NULL, option, &is_chosen));
    if (is_chosen)
        return TSSetFromOptions(ts);
    PetscCall(PetscOptionsSetValue(NULL, option, "infinity"));
    const PetscErrorCode code = TSSetFromOptions(ts);
    PetscCall(PetscOptionsClearValue(NULL, option));
    return code;
}

// TS makes one try at each call, and leaves retries to the time loop.
static void configure(Scope *scope, RungeKutta *self) {
    const Model *model = self->integrator->model;
    TS ts = self->ts;
    TSAdapt adapt;
    PETSC(scope, TSSetType(ts, TSRK));
    PETSC(scope, TSRKSetType(ts, TSRK5DP));
    PETSC(scope, TSSetRHSFunction(ts, NULL, find_rates, self));
    PETSC(scope, TSSetSolution(ts, self->motion));
    PETSC(scope, TSSetMaxSteps(ts, 1));
    PETSC(scope, TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
    PETSC(scope, TSGetAdapt(ts, &adapt));
    PETSC(scope, TSAdaptSetType(adapt, TSADAPTBASIC));
    PETSC(scope, TSAdaptSetStepLimits(adapt, 0, PETSC_MAX_REAL));
    const PetscErrorCode code = read_options_with_maximum_norm(ts);
    PetscBool is_rk, adapts;
    PETSC(scope, PetscObjectTypeCompare((PetscObject)ts, TSRK, &is_rk));
    PETSC(scope, TSSetMaxStepRejections(ts, 0));
    PETSC(scope, TSSetErrorIfStepFails(ts, PETSC_FALSE));
    PETSC(scope, TSSetTolerances(ts, 0, self->tolerances, 0, NULL));
    const PetscReal *embedded = NULL;
    if (is_rk && !code)
        PETSC(scope, TSRKGetTableau(ts, NULL, NULL, NULL, NULL, &embedded, NULL, NULL, NULL));
    PETSC(scope, PetscObjectTypeCompare((PetscObject)adapt, TSADAPTBASIC, &adapts));
    if (!embedded || !adapts)
        fail_input(
            scope, *model->scene->solver.petsc ? model->scene->solver.place : (Place){0},
            "`rk` needs -ts_type rk, -ts_adapt_type basic and a -ts_rk_type with an embedded "
            "error estimate, such as 3bs, 5dp or 8vr");
}

RungeKutta *runge_kutta_create(Scope *scope, TimeIntegrator *integrator) {
    const Model *model = integrator->model;
    RungeKutta *self = NEW(scope, RungeKutta, 1);
    *self = (RungeKutta){integrator, .u = model_field(scope, model), .v = model_field(scope, model),
                         .a = model_field(scope, model)};
    for (int b = 0; b < model->scene->body_count; b++)
        self->size = fmax(self->size, bounds_diagonal(model->bodies[b].bounds));
    KEEP(model->registry, "rk/period", self->period);
    PETSC(scope, VecCreateMPI(model->team->comm, 6 * (PetscInt)model->layout->owned,
                              PETSC_DETERMINE, &self->motion));
    petsc_own(scope, self->motion);
    PETSC(scope, VecDuplicate(self->motion, &self->tolerances));
    petsc_own(scope, self->tolerances);
    PETSC(scope, TSCreate(model->team->comm, &self->ts));
    petsc_own(scope, self->ts);
    configure(scope, self);
    return self;
}

static void ask_for(const RungeKutta *self, double step_size) {
    const double longest = self->integrator->stage->step;
    self->integrator->step_size = longest > 0 ? fmin(step_size, longest) : step_size;
}

void runge_kutta_begin(RungeKutta *self) {
    const TimeIntegrator *integrator = self->integrator;
    const double stable = stable_step(integrator->model, integrator->state->u, 0.5);
    const double span = integrator->stage->end - integrator->stage->start;
    self->period = stable > 0 && isfinite(stable) ? stable : span;
    ask_for(self, self->period / 2);
}

// Gives whether TS accepts it, and the length that it asks for next.
static bool try_step(RungeKutta *self, double *next) {
    Scope *scope = self->integrator->model->scope;
    const State *state = self->integrator->state;
    self->trouble = NULL;
    self->largest[0] = self->largest[1] = 0;
    PETSC(scope, pack(self->integrator->model, state->u, state->v, false, self->motion));
    PETSC(scope, TSSetTime(self->ts, 0));
    PETSC(scope, TSSetStepNumber(self->ts, 0));
    PETSC(scope, TSSetTimeStep(self->ts, self->h));
    PETSC(scope, TSRestartStep(self->ts));
    PETSC(scope, TSStep(self->ts));
    if (self->outcome != SUCCESS)
        fail_again(scope);
    team_agree(self->integrator->model->team, scope);
    TSConvergedReason reason;
    PETSC(scope, TSGetConvergedReason(self->ts, &reason));
    PETSC(scope, TSGetTimeStep(self->ts, next));
    return reason >= 0 && !self->trouble;
}

// A load that jumps needs a step of about the tolerance times the period.
static StepResult retry(const RungeKutta *self, double step_size) {
    TimeIntegrator *integrator = self->integrator;
    terms_rewind(integrator->model);
    ask_for(self, step_size);
    const double shortest = 0.01 * fmin(integrator->stage->tolerance, 1e-3) * self->period;
    return step_size > fmax(shortest, 1e-15 * self->end) ? STEP_REWOUND : STEP_FAILED;
}

StepResult runge_kutta_step(RungeKutta *self, double time) {
    TimeIntegrator *integrator = self->integrator;
    const Model *model = integrator->model;
    State *state = integrator->state;
    self->h = time - state->time;
    self->end = time;
    double next;
    const bool is_accepted = try_step(self, &next);
    if (is_accepted) {
        PETSC(model->scope, unpack(self, self->motion));
        model_set_time(integrator->model, time, self->h);
        constraints_impose_targets(model->constraints, self->u);
        // As in a step of central differences: the change over h, and half that for its force.
        if (!integrator_project(integrator, time, state->u, self->u, 0.5,
                                (Vec3 *[]){self->v, NULL}))
            return retry(self, 0);
        self->clock = self->h;
        evaluate(self);
    }
    if (!is_accepted || self->trouble) {
        integrator->trouble =
            (Trouble){self->trouble ? self->trouble : "no step meets the tolerance",
                      model_worst_spot(model, self->a), time};
        return retry(self, self->trouble ? self->h / 4 : next);
    }
    terms_commit(model, self->u);
    model_copy_field(model, self->u, state->u);
    model_copy_field(model, self->v, state->v);
    model_copy_field(model, self->a, state->a);
    state_advance(model, state, time);
    terms_settle(model);
    ask_for(self, next);
    return STEP_TAKEN;
}
