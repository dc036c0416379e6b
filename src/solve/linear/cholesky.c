#include "solve/linear/cholesky.h"

#include "base/loop.h"
#include "parallel/petsc_calls.h"

#ifdef PETSC_HAVE_SUITESPARSE
#define SERIAL_SOLVER MATSOLVERCHOLMOD
#define SERIAL_ORDERING MATORDERINGEXTERNAL
#else
#define SERIAL_SOLVER MATSOLVERPETSC
#define SERIAL_ORDERING MATORDERINGND
#endif

struct Cholesky {
    Scope *parent;
    const Team *team;
    Definiteness definiteness;
    Scope *scope; // of all that follows, which is for one pattern
    PetscObjectId given_id;
    Mat given, whole; // `whole` is `given`, or this rank's copy of all of it
    Mat factored;     // `whole`, or its upper triangle
    Mat factor;
    MatFactorInfo info;
    PetscErrorCode status;
    bool replicated;
    VecScatter gather;
    Vec whole_rhs, whole_solution;
};

bool cholesky_is_available(const Team *team, GlobalId unknowns) {
    return team->size == 1 || unknowns <= LIMIT_REPLICATED_UNKNOWNS || PetscDefined(HAVE_MUMPS);
}

static void replicate(Cholesky *cholesky) {
    Scope *scope = cholesky->scope;
    PETSC(scope, MatCreateRedundantMatrix(cholesky->given, cholesky->team->size, PETSC_COMM_SELF,
                                          MAT_INITIAL_MATRIX, &cholesky->whole));
    petsc_own(scope, cholesky->whole);
    Vec spread;
    PETSC(scope, MatCreateVecs(cholesky->given, &spread, NULL));
    petsc_own(scope, spread);
    PETSC(scope, VecScatterCreateToAll(spread, &cholesky->gather, &cholesky->whole_rhs));
    petsc_own(scope, cholesky->gather);
    petsc_own(scope, cholesky->whole_rhs);
    PETSC(scope, VecDuplicate(cholesky->whole_rhs, &cholesky->whole_solution));
    petsc_own(scope, cholesky->whole_solution);
}

static void copy_rows(Scope *scope, Mat from, Mat to) {
    PetscInt size, width;
    const PetscInt *columns;
    const PetscScalar *values;
    PETSC(scope, MatGetSize(from, &size, NULL));
    for (PetscInt row = 0; row < size; row++) {
        PETSC(scope, MatGetRow(from, row, &width, &columns, &values));
        PETSC(scope, MatSetValues(to, 1, &row, width, columns, values, INSERT_VALUES));
        PETSC(scope, MatRestoreRow(from, row, &width, &columns, &values));
    }
    PETSC(scope, MatAssemblyBegin(to, MAT_FINAL_ASSEMBLY));
    PETSC(scope, MatAssemblyEnd(to, MAT_FINAL_ASSEMBLY));
}

// Given an AIJ matrix, PETSc 3.18 makes such a copy for CHOLMOD each time, and leaks it whenever
// the matrix is indefinite.
static Mat upper_triangle(Scope *scope, Mat whole) {
    PetscInt size;
    PETSC(scope, MatGetSize(whole, &size, NULL));
    PetscInt *widths = NEW(scope, PetscInt, size);
    for (PetscInt row = 0; row < size; row++) {
        PetscInt width;
        const PetscInt *columns;
        PETSC(scope, MatGetRow(whole, row, &width, &columns, NULL));
        for (PetscInt k = 0; k < width; k++)
            widths[row] += columns[k] >= row;
        PETSC(scope, MatRestoreRow(whole, row, &width, &columns, NULL));
    }
    Mat upper;
    PETSC(scope, MatCreateSeqSBAIJ(PETSC_COMM_SELF, 1, size, size, 0, widths, &upper));
    petsc_own(scope, upper);
    PETSC(scope, MatSetOption(upper, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
    copy_rows(scope, whole, upper);
    return upper;
}

Cholesky *cholesky_create(Scope *scope, const Team *team, Definiteness definiteness) {
    Cholesky *cholesky = NEW(scope, Cholesky, 1);
    *cholesky = (Cholesky){scope, team, definiteness};
    return cholesky;
}

static void analyse(Cholesky *cholesky, Mat matrix, PetscObjectId id) {
    const Team *team = cholesky->team;
    if (cholesky->scope)
        scope_close(cholesky->scope);
    Scope *scope = scope_open(cholesky->parent);
    PetscInt unknowns;
    PETSC(scope, MatGetSize(matrix, &unknowns, NULL));
    *cholesky = (Cholesky){cholesky->parent,
                           team,
                           cholesky->definiteness,
                           scope,
                           id,
                           matrix,
                           matrix,
                           .replicated = team->size > 1 && unknowns <= LIMIT_REPLICATED_UNKNOWNS};
    if (cholesky->replicated)
        replicate(cholesky);
    const bool serial = team->size == 1 || cholesky->replicated;
    const bool may_be_indefinite = cholesky->definiteness == ALLOW_INDEFINITE;
    const bool pivots = may_be_indefinite && PetscDefined(HAVE_MUMPS);
    const bool is_usual = serial && !may_be_indefinite;
    cholesky->factored = is_usual && PetscDefined(HAVE_SUITESPARSE)
                             ? upper_triangle(scope, cholesky->whole)
                             : cholesky->whole;
    PETSC(scope, MatSetOption(cholesky->factored, may_be_indefinite ? MAT_SYMMETRIC : MAT_SPD,
                              PETSC_TRUE));
    const MatSolverType solver = is_usual            ? SERIAL_SOLVER
                                 : serial && !pivots ? MATSOLVERPETSC
                                                     : MATSOLVERMUMPS;
    PETSC(scope, MatGetFactor(cholesky->factored, solver, MAT_FACTOR_CHOLESKY, &cholesky->factor));
    petsc_own(scope, cholesky->factor);

    // CHOLMOD would print a warning for each indefinite matrix, which is routine here.
    PETSC(scope, PetscOptionsSetValue(NULL, "-mat_cholmod_print", "0"));
    if (cholesky->definiteness == PROVE_DEFINITE) // its other form, L D Lᵀ, takes any sign
        PETSC(scope, PetscOptionsSetValue(NULL, "-mat_cholmod_factor", "supernodal"));
    IS rows = NULL, columns = NULL;
    if (serial && !pivots) {
        PETSC(scope, MatGetOrdering(cholesky->factored, is_usual ? SERIAL_ORDERING : MATORDERINGND,
                                    &rows, &columns));
        petsc_own(scope, rows);
        petsc_own(scope, columns);
    }
    PETSC(scope, MatFactorInfoInitialize(&cholesky->info));
    cholesky->info.fill = 5;
    PETSC(scope,
          MatCholeskyFactorSymbolic(cholesky->factor, cholesky->factored, rows, &cholesky->info));
    PETSC(scope, PetscOptionsClearValue(NULL, "-mat_cholmod_print"));
    if (cholesky->definiteness == PROVE_DEFINITE)
        PETSC(scope, PetscOptionsClearValue(NULL, "-mat_cholmod_factor"));
}

static void factor_numbers(void *argument) {
    Cholesky *cholesky = argument;
    cholesky->status =
        MatCholeskyFactorNumeric(cholesky->factor, cholesky->factored, &cholesky->info);
}

static void refresh_copies(Cholesky *cholesky) {
    Scope *scope = cholesky->scope;
    if (cholesky->replicated)
        PETSC(scope, MatCreateRedundantMatrix(cholesky->given, cholesky->team->size,
                                              PETSC_COMM_SELF, MAT_REUSE_MATRIX, &cholesky->whole));
    if (cholesky->factored != cholesky->whole)
        copy_rows(scope, cholesky->whole, cholesky->factored);
}

static bool has_negative_pivot(const Cholesky *cholesky) {
    PetscInt count = 0;
    const bool serial = cholesky->team->size == 1 || cholesky->replicated;
    if (serial && !PetscDefined(HAVE_SUITESPARSE))
        PETSC(cholesky->scope, MatGetInertia(cholesky->factor, &count, NULL, NULL));
#ifdef PETSC_HAVE_MUMPS
    if (!serial)
        PETSC(cholesky->scope, MatMumpsGetInfog(cholesky->factor, 12, &count));
#endif
    return count > 0;
}

bool cholesky_factor(Cholesky *cholesky, Mat matrix) {
    Scope *scope = cholesky->parent;
    PetscObjectId id;
    PETSC(scope, PetscObjectGetId((PetscObject)matrix, &id));
    if (cholesky->scope && id == cholesky->given_id)
        refresh_copies(cholesky);
    else
        analyse(cholesky, matrix, id);
    PETSC(scope, MatFactorClearError(cholesky->factor));
    without_threads(factor_numbers, cholesky);
    // CHOLMOD reports a bad pivot as an error, and the others leave a mark on the factor.
    MatFactorError mark = MAT_FACTOR_NUMERIC_ZEROPIVOT;
    if (cholesky->status != PETSC_ERR_MAT_CH_ZRPVT) {
        PETSC(scope, cholesky->status);
        PETSC(scope, MatFactorGetError(cholesky->factor, &mark));
    }
    return !team_any(cholesky->team,
                     mark != MAT_FACTOR_NOERROR || (cholesky->definiteness == PROVE_DEFINITE &&
                                                    has_negative_pivot(cholesky)));
}

PetscErrorCode cholesky_solve(const Cholesky *cholesky, Vec rhs, Vec solution) {
    if (!cholesky->replicated)
        return MatSolve(cholesky->factor, rhs, solution);
    PetscCall(VecScatterBegin(cholesky->gather, rhs, cholesky->whole_rhs, INSERT_VALUES,
                              SCATTER_FORWARD));
    PetscCall(
        VecScatterEnd(cholesky->gather, rhs, cholesky->whole_rhs, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(MatSolve(cholesky->factor, cholesky->whole_rhs, cholesky->whole_solution));
    PetscInt begin, end;
    const PetscScalar *whole;
    PetscScalar *own;
    PetscCall(VecGetOwnershipRange(solution, &begin, &end));
    PetscCall(VecGetArrayRead(cholesky->whole_solution, &whole));
    PetscCall(VecGetArrayWrite(solution, &own));
    for (PetscInt i = begin; i < end; i++)
        own[i - begin] = whole[i];
    PetscCall(VecRestoreArrayWrite(solution, &own));
    return VecRestoreArrayRead(cholesky->whole_solution, &whole);
}
