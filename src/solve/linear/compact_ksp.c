#include "solve/linear/compact_ksp.h"

#include "parallel/petsc_calls.h"

#include <petsc/private/kspimpl.h>
#include <string.h>
#include <strings.h>

// Then a solve has about nine tenths of its energy, in a third of the iterations.
static const double ROUGH_GROWTH = 0.1;
enum { LEAST_ROUGH_ITERATIONS = 5 };

// Monitors see the weighted norm, scaled to start at the plain one.
static PetscErrorCode report(KSP ksp, PetscReal length) {
    ksp->rnorm = length;
    PetscCall(KSPMonitor(ksp, ksp->its, length));
    PetscCall(ksp->converged(ksp, ksp->its, length, &ksp->reason, ksp->cnvP));
    if (!ksp->reason && ksp->its >= ksp->max_it)
        ksp->reason = KSP_DIVERGED_ITS;
    return 0;
}

static PetscErrorCode solve(KSP ksp) {
    const CompactSolve *context;
    PetscReal size;
    PetscCall(KSPGetApplicationContext(ksp, &context));
    PetscCall(VecNorm(ksp->vec_rhs, NORM_2, &size));
    ksp->its = 0;
    PetscCall(report(ksp, size));
    if (ksp->reason)
        return 0;
    const PetscScalar *rhs;
    CgProgress first, now;
    PetscCall(VecGetArrayRead(ksp->vec_rhs, &rhs));
    PetscCall(compact_cg_start(context->cg, (const Vec3 *)rhs, size, context->weights, &first));
    PetscCall(VecRestoreArrayRead(ksp->vec_rhs, &rhs));
    if (!isnormal(first.length))
        ksp->reason = KSP_NEEDS_DOUBLES;
    while (!ksp->reason) {
        CgOutcome outcome;
        PetscCall(compact_cg_iterate(context->cg, &outcome, &now));
        ksp->its++;
        if (outcome == CG_GOES_ON)
            PetscCall(report(ksp, now.length / first.length * size));
        else
            ksp->reason =
                outcome == CG_INDEFINITE ? KSP_DIVERGED_INDEFINITE_MAT : KSP_NEEDS_DOUBLES;
        if (!ksp->reason && context->is_rough && ksp->its >= LEAST_ROUGH_ITERATIONS &&
            now.growth < ROUGH_GROWTH && now.length_in_solids <= ksp->rtol * first.length)
            ksp->reason = KSP_CONVERGED_ITS;
    }
    PetscScalar *solution;
    PetscCall(VecGetArrayWrite(ksp->vec_sol, &solution));
    compact_cg_solution(context->cg, (Vec3 *)solution);
    return VecRestoreArrayWrite(ksp->vec_sol, &solution);
}

static PetscErrorCode set_up(KSP ksp) {
    (void)ksp;
    return 0;
}

static PetscErrorCode set_methods(KSP ksp) {
    ksp->ops->setup = set_up;
    ksp->ops->solve = solve;
    return KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 1);
}

// PETSc reads its options' names in any case.
static bool is_understood(const char *word) {
    static const char *const watching[] = {"-ksp_monitor", "-ksp_converged_reason", "-ksp_view"};
    for (int k = 0; k < COUNT_OF(watching); k++)
        if (strcasecmp(word, watching[k]) == 0)
            return true;
    return strncasecmp(word, "-ksp_", 5) != 0 && strncasecmp(word, "-pc_", 4) != 0;
}

static bool understands_options(Scope *scope) {
    char *options, *rest;
    PETSC(scope, PetscOptionsGetAll(NULL, &options));
    bool understands = true;
    for (const char *word = strtok_r(options, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        understands &= is_understood(word);
    PETSC(scope, PetscFree(options));
    return understands;
}

KSP compact_ksp_create(Scope *scope, const Team *team, CompactSolve *context) {
    if (!understands_options(scope))
        return NULL;
    KSP ksp;
    PC pc;
    PETSC(scope, KSPRegister("pliant", set_methods));
    PETSC(scope, KSPCreate(team->comm, &ksp));
    petsc_own(scope, ksp);
    PETSC(scope, KSPSetType(ksp, "pliant"));
    PETSC(scope, KSPSetApplicationContext(ksp, context));
    PETSC(scope, KSPGetPC(ksp, &pc));
    PETSC(scope, PCSetType(pc, PCSHELL));
    PETSC(scope, PCShellSetName(pc, "Pliant's two-level method, in single precision"));
    PETSC(scope, KSPSetFromOptions(ksp));
    return ksp;
}
