// When Newton's method has gone far enough. Each body is judged against its own forces.
#pragma once

#include "solve/newton/equations.h"

typedef struct {
    const Equations *equations;
    const Iterate *iterate;
    const Verdict *verdict; // of the terms, on the iterate
    int64_t iterations;     // so far in this solve
    double *gains; // of each body: d·r, for the last direction d and the residual before it
    double *last_gains;
    bool *is_creeping; // of each body: round-off may not stand in for its tolerance yet
    bool noted_round_off;
} Goals;

Goals goals_create(Scope *scope, const Equations *equations, const Iterate *iterate,
                   const Verdict *verdict);

// At the first iterate of a solve, and after each try to improve on one.
void goals_begin(Goals *goals);
void goals_follow(Goals *goals, bool has_improved);

// For the norm of a body's residual.
double residual_goal(const Goals *goals, int body);

// The worst body's residual over its goal. With `slack`, round-off counts so many times.
double worst_excess(const Goals *goals, double slack);

// Whether every body is within its goal, or is a buckling shell that has all but stopped moving.
bool is_good_enough(const Goals *goals);

// Says once if a tolerance could not be met.
void note_round_off(Goals *goals);
