// The KSP type "pliant", which is solve/compact_cg.h under PETSc's tolerances, monitors and log.
#pragma once

#include "solve/compact_cg.h"

#include <petscksp.h>

// It ends with this reason where floats do not do.
#define KSP_NEEDS_DOUBLES KSP_DIVERGED_BREAKDOWN

// Collective. NULL if the options ask for more of the linear solver than this one has. `weights`
// are those of compact_cg_start(), and must stay.
KSP compact_ksp_create(Scope *scope, const Team *team, CompactCg *cg, const double *weights);
