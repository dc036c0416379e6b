// The KSP type "pliant", which is solve/linear/compact_cg.h under PETSc's tolerances, monitors and
// log.
#pragma once

#include "solve/linear/compact_cg.h"

#include <petscksp.h>

// It ends with this reason where floats do not do.
#define KSP_NEEDS_DOUBLES KSP_DIVERGED_BREAKDOWN

typedef struct {
    CompactCg *cg;
    const double *weights; // of compact_cg_start()
    bool is_rough;         // then a shell is done once its energy has all but stopped growing
} CompactSolve;

// Collective. NULL if the options ask for more of the linear solver than this one has. Each solve
// reads `context` anew.
KSP compact_ksp_create(Scope *scope, const Team *team, CompactSolve *context);
