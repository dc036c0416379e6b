// Moves the state through time, by the method of the current stage. Everything here is collective.
#pragma once

#include "model/state.h"

typedef struct Explicit Explicit;     // solve/explicit.h
typedef struct Implicit Implicit;     // solve/implicit.h
typedef struct RungeKutta RungeKutta; // solve/runge_kutta.h

// Why, where and when a step failed.
typedef struct {
    const char *cause;
    Spot spot;
    double time;
    bool is_instability; // which may have grown unseen for many steps
    const char *cure;    // NULL, unless a term knows one
} Trouble;

// Asked between Newton's iterations whether to drop the step. It gives all ranks the same answer.
typedef struct {
    bool (*is_wanted)(void *context);
    void *context;
} Interruption;

typedef struct {
    Model *model;
    State *state;
    const SceneStage *stage;
    SceneStage begun; // a copy of the last that was, which a checkpoint can keep
    double begun_at;
    double step_size; // that the stage asks for, or that stability allows now
    int64_t newton_iterations, krylov_iterations;
    Trouble trouble;
    Interruption interruption; // none without a function
    Explicit *explicit;        // each is there if a stage needs it
    Implicit *implicit;
    RungeKutta *runge_kutta;
} TimeIntegrator;

TimeIntegrator *integrator_create(Scope *scope, Model *model, State *state);

// Starts or restarts a stage at the state's time, from the acceleration that balances its forces.
// The first step will end no later than `stop`.
void integrator_begin(TimeIntegrator *integrator, const SceneStage *stage, double stop);

// Before that, if a program has moved bodies in mid-run. A state that cannot be is bad input.
void integrator_follow_jump(TimeIntegrator *integrator, const bool *has_jumped);

// For loads that change in no time. The first gives what each node lacks before the change, and the
// second makes the accelerations jump by what it lacks beyond that now.
const Vec3 *integrator_imbalance(Scope *scope, const TimeIntegrator *integrator);
void integrator_rebalance(Scope *scope, TimeIntegrator *integrator, const Vec3 *before);

// After a checkpoint was read: carries on in `stage` if that is the one begun, whatever its end is
// now. False if it has to be begun.
bool integrator_resume(TimeIntegrator *integrator, const SceneStage *stage);

typedef enum {
    STEP_TAKEN,
    STEP_FAILED,  // the state is the last good one, and `trouble` says why
    STEP_REWOUND, // the state is an earlier one, from which to go on with a shorter `step_size`
    STEP_DROPPED, // on an interruption; all is as if it had not been tried
} StepResult;

// Explicit steps are checked only now and then, and always when the state is to be `shown`. No
// state goes back beyond one that was.
StepResult integrator_step(TimeIntegrator *integrator, double time, bool shown);

// For the explicit methods: corrects the end u of a step from `start` to any guide and strain
// limit, and the velocities `v`, which end with NULL, as provot_correct_velocity() does. False,
// with `trouble`, if that cannot be done.
bool integrator_project(TimeIntegrator *integrator, double time, const Vec3 *start, Vec3 *u,
                        double lead, Vec3 *const *v);

// Whether the state has been checked, so that it may be shown or saved.
bool integrator_is_settled(const TimeIntegrator *integrator);

// Drops what a checkpoint cannot hold, so that the run goes on as a resumed one would.
void integrator_forget(TimeIntegrator *integrator);
