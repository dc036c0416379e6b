#include "solve/linear/coarse.h"

#include "parallel/petsc_calls.h"

#include <petscpc.h>
#include <string.h>

// Every rank solves a factored problem whole, in each iteration, so it must stay small.
enum { LIMIT_FACTORED_AGGREGATES = 3000 };

// Each rank's stretch of an array that all ranks have.
typedef struct {
    int *counts, *offsets, total;
} Stretches;

struct Coarse {
    Scope *scope;
    const Team *team;
    const Aggregates *aggregates;
    // With a factor.
    Stretches numbers; // of `motions`
    RigidMotion *motions;
    Scope *pattern_scope;
    Buckets pattern; // of all ranks
    BlockCholesky *factor;
    // Without.
    PC multigrid;
    Aij matrix;
    Vec rhs, solution;
};

static Stretches stretches_of(Scope *scope, const Team *team, int count) {
    Stretches stretches = {NEW(scope, int, team->size), NEW(scope, int, team->size)};
    MPI_Allgather(&count, 1, MPI_INT, stretches.counts, 1, MPI_INT, team->comm);
    for (int rank = 0; rank < team->size; stretches.total += stretches.counts[rank++])
        stretches.offsets[rank] = stretches.total;
    return stretches;
}

static void gather(const Team *team, Stretches stretches, MPI_Datatype type, const void *own,
                   void *all) {
    MPI_Allgatherv(own, stretches.counts[team->rank], type, all, stretches.counts,
                   stretches.offsets, type, team->comm);
}

Coarse *coarse_create(Scope *scope, const Team *team, const Aggregates *aggregates) {
    Coarse *coarse = NEW(scope, Coarse, 1);
    *coarse = (Coarse){scope, team, aggregates, .matrix = {scope, team, RIGID_MODES}};
    PetscBool chosen;
    PETSC(scope, PetscOptionsHasName(NULL, NULL, "-coarse_pc_type", &chosen));
    if (!chosen && aggregates->total <= LIMIT_FACTORED_AGGREGATES) {
        coarse->numbers = stretches_of(scope, team, RIGID_MODES * aggregates->count);
        coarse->motions = NEW(scope, RigidMotion, aggregates->total);
        return coarse;
    }
    PETSC(scope, PCCreate(team->comm, &coarse->multigrid));
    petsc_own(scope, coarse->multigrid);
    PETSC(scope, PCSetOptionsPrefix(coarse->multigrid, "coarse_"));
    PETSC(scope, PCSetType(coarse->multigrid, PCGAMG));
    const PetscErrorCode code = PCSetFromOptions(coarse->multigrid);
    if (code)
        fail_input(scope, (Place){0}, "PETSc cannot work with the options given: %s",
                   petsc_cause(code));
    return coarse;
}

bool coarse_is_factored(const Coarse *coarse) {
    return !coarse->multigrid;
}

static Buckets gather_pattern(Scope *scope, const Coarse *coarse, Pattern own) {
    const Team *team = coarse->team;
    Index *widths = NEW(scope, Index, own.rows), *columns = NEW(scope, Index, own.first[own.rows]);
    for (Index a = 0; a < own.rows; a++)
        widths[a] = own.first[a + 1] - own.first[a];
    for (Index k = 0; k < own.first[own.rows]; k++)
        columns[k] = (Index)own.columns[k];
    const Stretches rows = stretches_of(scope, team, own.rows);
    const Stretches blocks = stretches_of(scope, team, own.first[own.rows]);
    const Buckets all = {NEW(scope, Index, rows.total + 1), NEW(scope, Index, blocks.total)};
    gather(team, rows, MPI_INT32_T, widths, all.first + 1);
    gather(team, blocks, MPI_INT32_T, columns, all.values);
    for (Index a = 0; a < rows.total; a++)
        all.first[a + 1] += all.first[a];
    return all;
}

static void plan_factor(Coarse *coarse, Pattern own) {
    const Index rows = (Index)coarse->aggregates->total;
    Scope *scope = scope_open(coarse->scope);
    const Buckets pattern = gather_pattern(scope, coarse, own), before = coarse->pattern;
    if (coarse->factor &&
        memcmp(pattern.first, before.first, (size_t)(rows + 1) * sizeof(Index)) == 0 &&
        memcmp(pattern.values, before.values, (size_t)pattern.first[rows] * sizeof(Index)) == 0) {
        scope_close(scope);
        return;
    }
    if (coarse->pattern_scope)
        scope_close(coarse->pattern_scope);
    coarse->pattern_scope = scope;
    coarse->pattern = pattern;
    coarse->factor = block_cholesky_create(scope, rows, pattern);
}

void coarse_set_pattern(Coarse *coarse, Pattern pattern) {
    if (!coarse->multigrid) {
        plan_factor(coarse, pattern);
        return;
    }
    aij_set_pattern(&coarse->matrix, pattern);
    if (coarse->rhs)
        return;
    PETSC(coarse->scope, MatCreateVecs(coarse->matrix.mat, &coarse->solution, &coarse->rhs));
    petsc_own(coarse->scope, coarse->solution);
    petsc_own(coarse->scope, coarse->rhs);
}

static bool update_factor(const Coarse *coarse, const Block6 *own) {
    const Aggregates *aggregates = coarse->aggregates;
    const Index *first = coarse->pattern.first + aggregates->first_id;
    Scope *scratch = scope_open(coarse->scope);
    const Stretches numbers = stretches_of(
        scratch, coarse->team, RIGID_MODES * RIGID_MODES * (first[aggregates->count] - first[0]));
    Block6 *blocks = NEW(scratch, Block6, coarse->pattern.first[aggregates->total]);
    gather(coarse->team, numbers, MPI_DOUBLE, own, blocks);
    const bool is_definite = block_cholesky_factor(coarse->factor, blocks);
    scope_close(scratch);
    return !team_any(coarse->team, !is_definite); // ranks on unlike processors may differ
}

typedef struct {
    Index count;
    const Frame *frames;
} Frames;

// A rigid motion of the whole scene, in the aggregates' unknowns.
static void write_coarse_motion(const void *context, int mode, Vec3 *rows) {
    const Frames *all = context;
    const Vec3 axis = unit_axis(mode % 3);
    for (Index a = 0; a < all->count; a++) {
        rows[2 * a] = mode < 3 ? axis : cross(axis, all->frames[a].center);
        rows[2 * a + 1] = scale(mode < 3 ? 0 : all->frames[a].radius, axis);
    }
}

// The hierarchy is built anew, as its interpolation holds only for the shape that it was built in.
static void update_multigrid(const Coarse *coarse, const Block6 *blocks, const Frame *frames) {
    Scope *scope = coarse->scope;
    const Pattern *pattern = &coarse->matrix.pattern;
    Mat mat = coarse->matrix.mat;
    PETSC(scope, MatSetOption(mat, MAT_ROW_ORIENTED, PETSC_FALSE));
    for (Index a = 0; a < pattern->rows; a++) {
        const PetscInt row = coarse->aggregates->first_id + a;
        const Index first = pattern->first[a];
        PETSC(scope, MatSetValuesBlocked(mat, 1, &row, pattern->first[a + 1] - first,
                                         pattern->columns + first,
                                         (const PetscScalar *)(blocks + first), INSERT_VALUES));
    }
    PETSC(scope, MatAssemblyBegin(mat, MAT_FINAL_ASSEMBLY));
    PETSC(scope, MatAssemblyEnd(mat, MAT_FINAL_ASSEMBLY));
    attach_rigid_motions(scope, mat, write_coarse_motion,
                         &(Frames){coarse->aggregates->count, frames});
    PETSC(scope, MatSetOption(mat, MAT_SPD, PETSC_TRUE));
    PETSC(scope, PCSetType(coarse->multigrid, PCNONE));
    PETSC(scope, PCSetType(coarse->multigrid, PCGAMG));
    PETSC(scope, PCSetOperators(coarse->multigrid, mat, mat));
    PETSC(scope, PCSetFromOptions(coarse->multigrid));
    PETSC(scope, PCSetUp(coarse->multigrid));
}

bool coarse_update(Coarse *coarse, const Block6 *blocks, const Frame *frames) {
    if (!coarse->multigrid)
        return update_factor(coarse, blocks);
    update_multigrid(coarse, blocks, frames);
    return true;
}

PetscErrorCode coarse_solve(const Coarse *coarse, RigidMotion *motions) {
    const Aggregates *aggregates = coarse->aggregates;
    if (!coarse->multigrid) {
        gather(coarse->team, coarse->numbers, MPI_DOUBLE, motions, coarse->motions);
        block_cholesky_solve(coarse->factor, (double *)coarse->motions);
        return PetscArraycpy(motions, coarse->motions + aggregates->first_id, aggregates->count);
    }
    PetscScalar *rhs;
    const PetscScalar *solution;
    PetscCall(VecGetArrayWrite(coarse->rhs, &rhs));
    PetscCall(PetscArraycpy(rhs, (PetscScalar *)motions, RIGID_MODES * aggregates->count));
    PetscCall(VecRestoreArrayWrite(coarse->rhs, &rhs));
    PetscCall(PCApply(coarse->multigrid, coarse->rhs, coarse->solution));
    PetscCall(VecGetArrayRead(coarse->solution, &solution));
    PetscCall(PetscArraycpy((PetscScalar *)motions, solution, RIGID_MODES * aggregates->count));
    return VecRestoreArrayRead(coarse->solution, &solution);
}
