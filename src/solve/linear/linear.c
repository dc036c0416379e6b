#include "solve/linear/linear.h"

#include "base/loop.h"
#include "model/constraints/constraints.h"
#include "parallel/petsc_calls.h"
#include "solve/linear/band.h"
#include "solve/linear/cholesky.h"
#include "solve/linear/compact_ksp.h"
#include "solve/linear/patch_operator.h"

#include <petscksp.h>

static const double LEAST_FLOAT_REDUCTION = 1e-5;

struct Linear {
    Scope *scope;
    const Model *model;
    BlockMatrix *matrix;
    Scope *ksp_scope;
    KSP ksp, compact_ksp; // the second is NULL with banded bodies, or if the options rule it out
    Vec rhs, solution, residual, work;
    double *weights;  // of the bodies in a solve: one over their goals
    PetscReal excess; // the weighted norm of its right-hand side
    int64_t iterations;

    PetscBool ours, has_rtol; // the preconditioner is; the options give -ksp_rtol
    bool may_factor, has_noted_factor;
    DirectSolves direct;
    Placement placement;
    TwoLevel *two_level; // NULL if every body is banded
    Band *band;          // NULL if none is
    Cholesky *factor;
    CompactSolve compact;
    PatchBasis *patch_basis; // both NULL unless a body is tracked
    PatchOperator *patch_operator;
    // What the solvers were last made ready for.
    int64_t prepared_version; // of the matrix, or 0
    bool is_factored, is_compact_current;
};

BlockMatrix *linear_matrix(const Linear *linear) {
    return linear->matrix;
}

PatchBasis *linear_patch_basis(const Linear *linear) {
    return linear->patch_basis;
}

int64_t linear_iterations(const Linear *linear) {
    return linear->iterations;
}

DirectSolves *linear_direct_solves(Linear *linear) {
    return &linear->direct;
}

static bool is_direct(const Linear *linear) {
    return linear->may_factor && linear->direct.left > 0;
}

static PetscErrorCode apply_preconditioner(PC pc, Vec residual, Vec correction) {
    Linear *linear;
    PetscCall(PCShellGetContext(pc, &linear));
    if (is_direct(linear))
        return cholesky_solve(linear->factor, residual, correction);
    const PetscScalar *input;
    PetscScalar *output;
    PetscCall(VecGetArrayRead(residual, &input));
    PetscCall(VecGetArrayWrite(correction, &output));
    if (linear->two_level)
        PetscCall(two_level_apply(linear->two_level, (const Vec3 *)input, (Vec3 *)output));
    if (linear->band)
        band_apply(linear->band, (const Vec3 *)input, (Vec3 *)output);
    PetscCall(VecRestoreArrayWrite(correction, &output));
    return VecRestoreArrayRead(residual, &input);
}

typedef struct {
    const Linear *linear;
    const Vec3 *values;
} Weighing;

static void add_weighted_squares(const void *context, Index begin, Index end, double *total) {
    const Weighing *weighing = context;
    const Linear *linear = weighing->linear;
    double sum = 0;
    for (Index node = begin; node < end; node++) {
        const Vec3 value =
            scale(linear->weights[linear->model->body_of[node]], weighing->values[node]);
        sum += dot(value, value);
    }
    *total += sum;
}

// The norm in which each body's goal is 1, so that a heavy body does not hide a light one.
static PetscErrorCode weighted_norm(const Linear *linear, Vec vector, PetscReal *length) {
    const Model *model = linear->model;
    const PetscScalar *values;
    PetscCall(VecGetArrayRead(vector, &values));
    double sum = 0;
    parallel_sum(model->team->threads, model->layout->owned, add_weighted_squares,
                 &(Weighing){linear, (const Vec3 *)values}, 1, &sum);
    *length = sqrt(team_total(model->team, sum));
    return VecRestoreArrayRead(vector, &values);
}

// CG has its residual at hand, so this takes no product.
static PetscErrorCode test_bodies(KSP ksp, PetscInt iteration, PetscReal length,
                                  KSPConvergedReason *reason, void *context) {
    (void)iteration;
    const Linear *linear = context;
    Vec residual;
    PetscReal reduction;
    PetscCall(KSPBuildResidual(ksp, linear->work, linear->residual, &residual));
    PetscCall(weighted_norm(linear, residual, &length));
    PetscCall(KSPGetTolerances(ksp, &reduction, NULL, NULL, NULL));
    *reason = !isfinite(length)                      ? KSP_DIVERGED_NANORINF
              : length <= reduction * linear->excess ? KSP_CONVERGED_RTOL
                                                     : KSP_CONVERGED_ITERATING;
    return 0;
}

// About what a factorisation costs, in iterations. It is an estimate from the growth of its work:
// n² for a solid and n^1.5 for a shell of n unknowns.
static PetscInt iterations_worth_a_factor(const Model *model) {
    double solid = 0, shell = 0;
    EACH_BODY (model, body)
        *(body->piece.dimension == TETS ? &solid : &shell) +=
            3 * (double)(!is_reduced(body) * body->piece.vertex_total + body->packs.set.total);
    return (PetscInt)fmax(250, fmax(solid / 100, 1.5 * sqrt(shell)));
}

// Blocks outside the fixed pattern add fill and a new analysis, which about doubles what a
// factorisation costs. With the factor, iterations only mend round-off, or learn of tracking.
static void limit_iterations(const Linear *linear) {
    const BlockMatrix *matrix = linear->matrix;
    const bool has_fill =
        matrix_has_links(matrix) &&
        team_any(matrix->team, matrix->parts[LINKED_COLUMNS].first[matrix->layout->owned] > 0);
    const PetscInt limit = !is_direct(linear)
                               ? (has_fill ? 2 : 1) * iterations_worth_a_factor(linear->model)
                           : linear->patch_basis ? 200
                                                 : 20;
    PETSC(linear->scope,
          KSPSetTolerances(linear->ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, limit));
}

static void refuse_options(const Linear *linear, PetscErrorCode code) {
    const SceneSolver *solver = &linear->model->scene->solver;
    if (code)
        complain(linear->scope, 0, *solver->petsc ? solver->place : (Place){0},
                 "PETSc cannot work with the options given: %s", petsc_cause(code));
    team_agree(linear->model->team, linear->scope);
}

static void fill_vector(const Linear *linear, Vec vector, const Vec3 *values) {
    PetscScalar *entries;
    PETSC(linear->scope, VecGetArrayWrite(vector, &entries));
    model_copy_field(linear->model, values, (Vec3 *)entries);
    PETSC(linear->scope, VecRestoreArrayWrite(vector, &entries));
}

// Not every preconditioner can follow a new pattern, and GAMG cannot even after PCReset().
static void drop_stale_preconditioner(const Linear *linear, Mat scalars) {
    Scope *scope = linear->scope;
    PC pc;
    PetscBool has_matrix, is_kept;
    Mat before = scalars;
    PETSC(scope, KSPGetPC(linear->ksp, &pc));
    PETSC(scope, PCGetOperatorsSet(pc, NULL, &has_matrix));
    PETSC(scope, PCGetReusePreconditioner(pc, &is_kept));
    if (has_matrix)
        PETSC(scope, PCGetOperators(pc, NULL, &before));
    if (before == scalars || is_kept)
        return;
    PETSC(scope, PCCreate(linear->model->team->comm, &pc));
    PETSC(scope, KSPSetPC(linear->ksp, pc));
    PETSC(scope, PetscObjectDereference((PetscObject)pc));
    PETSC(scope, PCSetFromOptions(pc));
}

static Mat whole_operator(const Linear *linear) {
    return linear->patch_operator ? patch_operator_mat(linear->patch_operator)
                                  : matrix_operator(linear->matrix);
}

// Most of PETSc's preconditioners need the AIJ format, and multigrid the rigid motions too.
static void give_scalar_matrix(Linear *linear) {
    Scope *scope = linear->scope;
    Mat scalars = matrix_as_scalars(linear->matrix);
    attach_rigid_motions(scope, scalars, write_node_motion, &linear->placement);
    drop_stale_preconditioner(linear, scalars);
    Mat whole = matrix_has_links(linear->matrix) || linear->patch_basis ? whole_operator(linear)
                                                                        : linear->matrix->mat;
    PETSC(scope, KSPSetOperators(linear->ksp, whole, scalars));
}

// A factorisation may report an indefinite matrix as an error.
static bool survives_pivots(const Linear *linear, PetscErrorCode code) {
    const bool bad_pivot = code == PETSC_ERR_MAT_CH_ZRPVT || code == PETSC_ERR_MAT_LU_ZRPVT;
    refuse_options(linear, bad_pivot ? 0 : code);
    return !team_any(linear->model->team, bad_pivot);
}

static bool prepare(Linear *linear, const Vec3 *u) {
    placement_update(&linear->placement, linear->model, u);
    linear->prepared_version = 0;
    linear->is_compact_current = false;
    if (!linear->ours) {
        give_scalar_matrix(linear);
        return survives_pivots(linear, KSPSetUp(linear->ksp)) &&
               survives_pivots(linear, KSPSetUpOnBlocks(linear->ksp));
    }
    Mat whole = whole_operator(linear);
    PETSC(linear->scope, KSPSetOperators(linear->ksp, whole, whole));
    if (linear->may_factor)
        limit_iterations(linear);
    if (is_direct(linear))
        return cholesky_factor(linear->factor, matrix_as_scalars(linear->matrix));
    return !(linear->band && team_any(linear->model->team, !band_update(linear->band))) &&
           (!linear->two_level || two_level_update(linear->two_level));
}

// Some choices fail only when they meet a matrix. They meet a harmless one before the run starts.
static void try_options(Linear *linear) {
    const Model *model = linear->model;
    Scope *scratch = scope_open(linear->scope);
    // A rod's frames are those of its start.
    const Point at_rest = {model->references ? model->constraints->u : model_field(scratch, model)};
    matrix_begin(linear->matrix);
    model_add_hessian(model, &at_rest, 0, linear->matrix);
    for (Index node = 0; node < model->layout->owned; node++)
        block_add(matrix_diagonal(linear->matrix, node), 1e-3 * model->stiffness[node],
                  diagonal(1));
    matrix_end(linear->matrix);
    prepare(linear, at_rest.u);
    refuse_options(linear, KSPSetUp(linear->ksp));
    scope_close(scratch);
}

static void configure(Linear *linear) {
    Scope *scope = linear->scope;
    const Model *model = linear->model;
    PC pc;
    PETSC(scope, KSPSetType(linear->ksp, KSPCG));
    PETSC(scope, KSPGetPC(linear->ksp, &pc));
    PETSC(scope, PCSetType(pc, PCSHELL));
    PETSC(scope, PCShellSetName(pc, "Pliant's two-level method, or Cholesky's factor"));
    PETSC(scope, PCShellSetContext(pc, linear));
    PETSC(scope, PCShellSetApply(pc, apply_preconditioner));
    PETSC(scope, KSPSetTolerances(linear->ksp, PETSC_DEFAULT, 0, PETSC_MAX_REAL, 10000));
    if (model->scene->body_count > 1)
        PETSC(scope, KSPSetConvergenceTest(linear->ksp, test_bodies, linear, NULL));
    refuse_options(linear, KSPSetFromOptions(linear->ksp));

    PetscBool is_cg, is_lone, has_norm, has_limit;
    PETSC(scope, PetscObjectTypeCompare((PetscObject)linear->ksp, KSPPREONLY, &is_lone));
    if (is_lone && model->trackers)
        fail_input(scope, *model->scene->solver.petsc ? model->scene->solver.place : (Place){0},
                   "-ksp_type preonly cannot solve for `track`, which no factor has in it; leave "
                   "that option out");
    PETSC(scope, PetscObjectTypeCompare((PetscObject)linear->ksp, KSPCG, &is_cg));
    PETSC(scope, PetscObjectTypeCompare((PetscObject)pc, PCSHELL, &linear->ours));
    PETSC(scope, PetscOptionsHasName(NULL, NULL, "-ksp_norm_type", &has_norm));
    PETSC(scope, PetscOptionsHasName(NULL, NULL, "-ksp_max_it", &has_limit));
    PETSC(scope, PetscOptionsHasName(NULL, NULL, "-ksp_rtol", &linear->has_rtol));
    if (is_cg && !has_norm)
        PETSC(scope, KSPSetNormType(linear->ksp, KSP_NORM_UNPRECONDITIONED));
    linear->may_factor =
        linear->ours && !has_limit && cholesky_is_available(model->team, 3 * model->layout->total);
}

void linear_restart(Linear *linear) {
    Scope *scope = linear->scope;
    if (linear->ksp_scope)
        scope_close(linear->ksp_scope);
    linear->ksp_scope = scope_open(scope);
    PETSC(scope, KSPCreate(linear->model->team->comm, &linear->ksp));
    petsc_own(linear->ksp_scope, linear->ksp);
    configure(linear);
    linear->prepared_version = 0;
    PETSC(scope, VecZeroEntries(linear->solution));
}

static bool all_are_banded(const Model *model) {
    for (int b = 0; b < model->scene->body_count; b++)
        if (!is_banded(&model->bodies[b]))
            return false;
    return true;
}

static GlobalId vertices_in_solids(const Model *model) {
    GlobalId count = 0;
    EACH_BODY (model, body)
        if (body->piece.dimension == TETS && !is_reduced(body))
            count += body->piece.vertex_total;
    return count;
}

Linear *linear_create(Scope *scope, const Model *model) {
    if (3 * model->layout->total > PETSC_MAX_INT)
        fail_input(scope, (Place){model->scene->path},
                   "so many unknowns need a PETSc configured --with-64-bit-indices");
    Linear *linear = NEW(scope, Linear, 1);
    *linear = (Linear){scope,
                       model,
                       model_matrix(scope, model),
                       .weights = NEW(scope, double, model->scene->body_count),
                       .placement = placement_create(scope, model),
                       .factor = cholesky_create(scope, model->team, EXPECT_DEFINITE)};
    PETSC(scope, MatCreateVecs(linear->matrix->mat, &linear->solution, &linear->rhs));
    PETSC(scope, VecDuplicate(linear->rhs, &linear->residual));
    PETSC(scope, VecDuplicate(linear->rhs, &linear->work));
    petsc_own(scope, linear->work);
    petsc_own(scope, linear->solution);
    petsc_own(scope, linear->rhs);
    petsc_own(scope, linear->residual);
    linear_restart(linear);
    if (linear->ours && linear->placement.is_banded)
        linear->band = band_create(scope, model, linear->matrix);
    if (linear->ours && !all_are_banded(model))
        linear->two_level = two_level_create(scope, model->team, linear->matrix, &linear->placement,
                                             model->vertex_total, vertices_in_solids(model));
    linear->patch_basis = patch_basis_create(
        scope, model, linear->two_level ? linear->two_level->aggregates.members.values : NULL);
    if (linear->patch_basis)
        linear->patch_operator = patch_operator_create(scope, linear->patch_basis, linear->matrix);
    if (linear->two_level && !linear->band) {
        linear->compact =
            (CompactSolve){compact_cg_create(scope, model, linear->two_level, linear->patch_basis),
                           linear->weights};
        linear->compact_ksp = compact_ksp_create(scope, model->team, &linear->compact);
    }
    if (!linear->two_level || !linear->compact_ksp ||
        !coarse_is_factored(linear->two_level->coarse))
        try_options(linear);
    return linear;
}

static KSPConvergedReason iterate(Linear *linear, KSP ksp) {
    Scope *scope = linear->scope;
    if (!linear->has_rtol)
        PETSC(scope, KSPSetTolerances(ksp, fmin(1 / linear->excess, 0.5), PETSC_DEFAULT,
                                      PETSC_DEFAULT, PETSC_DEFAULT));
    PETSC(scope, KSPSolve(ksp, linear->rhs, linear->solution));
    KSPConvergedReason reason;
    PetscInt iterations;
    PETSC(scope, KSPGetConvergedReason(ksp, &reason));
    PETSC(scope, KSPGetIterationNumber(ksp, &iterations));
    linear->iterations += iterations;
    return reason;
}

static KSPConvergedReason iterate_in_floats(Linear *linear) {
    Scope *scope = linear->scope;
    if (!linear->is_compact_current)
        compact_cg_update(linear->compact.cg);
    linear->is_compact_current = true;
    Mat whole;
    PetscInt limit;
    PETSC(scope, KSPGetOperators(linear->ksp, &whole, NULL));
    PETSC(scope, KSPSetOperators(linear->compact_ksp, whole, whole));
    PETSC(scope, KSPGetTolerances(linear->ksp, NULL, NULL, NULL, &limit));
    PETSC(scope, KSPSetTolerances(linear->compact_ksp, PETSC_DEFAULT, 0, PETSC_MAX_REAL, limit));
    return iterate(linear, linear->compact_ksp);
}

static KSPConvergedReason solve_prepared(Linear *linear, SolveCare care) {
    PETSC(linear->scope, weighted_norm(linear, linear->rhs, &linear->excess));
    const bool is_exact = care == SOLVE_FINAL || linear->excess * LEAST_FLOAT_REDUCTION > 1;
    if (!linear->compact_ksp || is_direct(linear) || is_exact)
        return iterate(linear, linear->ksp);
    const KSPConvergedReason reason = iterate_in_floats(linear);
    return reason == KSP_NEEDS_DOUBLES ? iterate(linear, linear->ksp) : reason;
}

static void go_direct(Linear *linear) {
    enum { LARGEST_RATION = 64 };
    DirectSolves *direct = &linear->direct;
    direct->left = direct->ration =
        direct->ration == 0 ? 2 : (int)fmin(2 * direct->ration, LARGEST_RATION);
    if (!linear->has_noted_factor)
        note(linear->scope,
             "the equations are stiff, so a direct solver takes over from CG where that is slow");
    linear->has_noted_factor = true;
}

// A solve that ran out of iterations still gives a direction downhill, which Newton's method uses.
bool linear_solve(Linear *linear, const Vec3 *u, const Vec3 *rhs, const double *goals,
                  SolveCare care, Vec3 *x) {
    linear->compact.is_rough = care == SOLVE_ROUGH;
    for (int b = 0; b < linear->model->scene->body_count; b++)
        linear->weights[b] = goals[b] > 0 ? 1 / goals[b] : 0;
    fill_vector(linear, linear->rhs, rhs);
    const bool is_current = linear->prepared_version == linear->matrix->version &&
                            linear->is_factored == is_direct(linear);
    if (!is_current && !prepare(linear, u))
        return false;
    linear->prepared_version = linear->matrix->version;
    linear->is_factored = is_direct(linear);
    const KSPConvergedReason reason = solve_prepared(linear, care);
    if (reason == KSP_DIVERGED_ITS && linear->may_factor && !is_direct(linear)) {
        go_direct(linear);
        return linear_solve(linear, u, rhs, goals, care, x);
    }
    if (is_direct(linear))
        linear->direct.left--;
    else if (reason > 0)
        linear->direct.ration /= 2;
    if (linear->patch_operator)
        patch_operator_polish(linear->patch_operator, linear->rhs, linear->solution);
    const PetscScalar *solution;
    PETSC(linear->scope, VecGetArrayRead(linear->solution, &solution));
    model_copy_field(linear->model, (const Vec3 *)solution, x);
    PETSC(linear->scope, VecRestoreArrayRead(linear->solution, &solution));
    return reason > 0 || reason == KSP_DIVERGED_ITS;
}
