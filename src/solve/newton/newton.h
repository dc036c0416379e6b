// Newton's method for the equations of a step: inexact, with a line search. All collective.
#pragma once

#include "solve/integrator.h"
#include "solve/linear/linear.h"
#include "solve/newton/goals.h"
#include "solve/newton/search.h"
#include "solve/newton/shelf.h"

// Of the exact Hessian with a convex one. A buckling shell takes it from step to step.
typedef struct {
    double convexity;   // of the next Hessian
    int patience, wait; // iterations before a less convex one is tried: in all, and still
} Blend;

typedef struct {
    const Equations *equations;
    Linear *linear;
    Search search; // whose `now` holds the answer
    Vec3 *rhs;
    Goals goals;
    double *limits, *shifts; // for each body: of the linear solve's residual, and Levenberg's
    Balance *unrevised;      // scratch, for each body
    Blend blend;
    Shelf *shelf;
    double caution;    // grows when a step has to be shortened, and shrinks when not
    double share;      // of the last direction that was taken
    bool keeps_matrix; // for the next direction
    PetscBool monitor;
    // Of the last solve.
    Verdict verdict; // of the terms, on the iterate
    bool converged, dropped;
    int64_t krylov_iterations;
    const char *trouble; // why it failed
} Newton;

Newton *newton_create(Scope *scope, const Equations *equations);

// `lookahead` is that of search_start().
bool newton_solve(Newton *newton, double lookahead, Interruption interruption);
