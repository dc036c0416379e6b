#include "solve/modes/eigensolver.h"

#include "base/noise.h"
#include "model/inertia.h"
#include "parallel/petsc_calls.h"

#include <slepceps.h>

// Of the residual, by each of Davidson's solves.
static const double ROUGH_REDUCTION = 0.1;

// Both matrices are divided by a node's mean mass, so that no unit matters to a tolerance.
typedef struct {
    Scope *scope;
    const Vibration *vibration;
    double unit_mass;
    Vec3 *in, *out;
    Mat stiffness, mass;
    EPS eps;
    bool has_failed; // in a callback
} Solver;

static void multiply_mass(void *argument) {
    const Solver *solver = argument;
    const Model *model = solver->vibration->model;
    Scope *scratch = scope_open(solver->scope);
    model_copy_field(model, inertia_times(scratch, model, solver->in), solver->out);
    scope_close(scratch);
}

static void multiply_stiffness(void *argument) {
    const Solver *solver = argument;
    vibration_multiply(solver->vibration, solver->in, solver->out);
}

static void solve(void *argument) {
    const Solver *solver = argument;
    vibration_solve(solver->vibration, solver->in, ROUGH_REDUCTION, solver->out);
}

// y = factor Zᵀ work(Z x). The two may be one Vec.
static PetscErrorCode through_nodes(Solver *solver, void (*work)(void *), double factor, Vec x,
                                    Vec y) {
    const Freedoms *freedoms = &solver->vibration->freedoms;
    const PetscScalar *input;
    PetscScalar *output;
    PetscCall(VecGetArrayRead(x, &input));
    freedoms_expand(freedoms, input, solver->in);
    PetscCall(VecRestoreArrayRead(x, &input));
    solver->has_failed = attempt(solver->scope, work, solver) != SUCCESS;
    if (solver->has_failed)
        return PETSC_ERR_USER;
    PetscCall(VecGetArrayWrite(y, &output));
    freedoms_compress(freedoms, solver->out, output);
    PetscCall(VecRestoreArrayWrite(y, &output));
    return VecScale(y, factor);
}

static PetscErrorCode apply_mass(Mat shell, Vec x, Vec y) {
    Solver *solver;
    PetscCall(MatShellGetContext(shell, &solver));
    return through_nodes(solver, multiply_mass, 1 / solver->unit_mass, x, y);
}

static PetscErrorCode apply_stiffness(Mat shell, Vec x, Vec y) {
    Solver *solver;
    PetscCall(MatShellGetContext(shell, &solver));
    return through_nodes(solver, multiply_stiffness, 1 / solver->unit_mass, x, y);
}

static PetscErrorCode precondition(PC pc, Vec x, Vec y) {
    Solver *solver;
    PetscCall(PCShellGetContext(pc, &solver));
    return through_nodes(solver, solve, solver->unit_mass, x, y);
}

// Without a target, those nearest to the shift come first, whatever round-off does to their sign.
// With one, the inverse's round-off about 0 is far below as well as far above.
static double distance_from_wanted(const Solver *solver, double shifted) {
    const double eigenvalue = shifted - solver->vibration->shift,
                 target = solver->vibration->target;
    if (target == 0)
        return fabs(shifted);
    return eigenvalue > -target ? distance_from(target, eigenvalue) : INFINITY;
}

static PetscErrorCode compare(PetscScalar a, PetscScalar a_imaginary, PetscScalar b,
                              PetscScalar b_imaginary, PetscInt *order, void *context) {
    (void)a_imaginary, (void)b_imaginary;
    const double first = distance_from_wanted(context, a),
                 second = distance_from_wanted(context, b);
    *order = (first > second) - (first < second);
    return 0;
}

static PetscErrorCode measure_residual(EPS eps, PetscScalar found, PetscScalar imaginary,
                                       PetscReal residual, PetscReal *error, void *context) {
    (void)eps, (void)imaginary;
    const Vibration *vibration = ((const Solver *)context)->vibration;
    const double eigenvalue = found - vibration->shift, slow = vibration->slow_rate;
    *error = residual / (eigenvalue > RIGID_SHARE * slow ? eigenvalue : slow);
    return 0;
}

static Mat create_shell(Solver *solver, PetscErrorCode (*multiply)(Mat, Vec, Vec)) {
    Scope *scope = solver->scope;
    const PetscInt size = solver->vibration->freedoms.count;
    Mat shell;
    PETSC(scope, MatCreateShell(solver->vibration->model->team->comm, size, size, PETSC_DETERMINE,
                                PETSC_DETERMINE, solver, &shell));
    petsc_own(scope, shell);
    PETSC(scope, MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))multiply));
    return shell;
}

static Vec vector_of(const Solver *solver, const Vec3 *field) {
    Vec vector;
    PetscScalar *values;
    PETSC(solver->scope, MatCreateVecs(solver->mass, &vector, NULL));
    petsc_own(solver->scope, vector);
    PETSC(solver->scope, VecGetArrayWrite(vector, &values));
    freedoms_compress(&solver->vibration->freedoms, field, values);
    PETSC(solver->scope, VecRestoreArrayWrite(vector, &values));
    return vector;
}

// Smoothed by one solve. It does not depend on the partition.
static Vec random_start(Solver *solver, int seed) {
    const Model *model = solver->vibration->model;
    for (Index node = 0; node < model->layout->owned; node++)
        for (int i = 0; i < 3; i++)
            solver->out[node].at[i] =
                noise(seed, 0, model_node_id(model, node), i) * sqrt(model->mass[node]);
    Vec start = vector_of(solver, solver->out);
    if (solver->vibration->linear && through_nodes(solver, solve, 1, start, start))
        fail_again(solver->scope);
    return start;
}

// The matrix that SLEPc knows has the shift already.
static void give_solve(Solver *solver, STType use) {
    Scope *scope = solver->scope;
    ST st;
    KSP ksp;
    PC pc;
    PETSC(scope, EPSGetST(solver->eps, &st));
    PETSC(scope, STSetType(st, use));
    PETSC(scope, STSetPreconditionerMat(st, solver->stiffness));
    PETSC(scope, STGetKSP(st, &ksp));
    PETSC(scope, KSPSetType(ksp, KSPPREONLY));
    PETSC(scope, KSPGetPC(ksp, &pc));
    PETSC(scope, PCSetType(pc, PCSHELL));
    PETSC(scope, PCShellSetContext(pc, solver));
    PETSC(scope, PCShellSetApply(pc, precondition));
}

static void choose_krylov_schur(Solver *solver, int count, GlobalId room, int seed) {
    Scope *scope = solver->scope;
    give_solve(solver, STSINVERT);
    PETSC(scope, EPSSetTarget(solver->eps, 0));
    PETSC(scope, EPSSetType(solver->eps, EPSKRYLOVSCHUR));
    PETSC(scope, EPSSetPurify(solver->eps, PETSC_FALSE));
    PETSC(scope, EPSSetEigenvalueComparison(solver->eps, compare, solver));
    // It takes as many vectors as modes only where those are all that the matrix has.
    const GlobalId most = room + (room < solver->vibration->freedoms.total);
    const PetscInt vectors = (PetscInt)fmin(fmax(2 * count, count + 15), (double)most);
    PETSC(scope, EPSSetDimensions(solver->eps, count, vectors, PETSC_DEFAULT));
    PETSC(scope, EPSSetInitialSpace(solver->eps, 1, (Vec[]){random_start(solver, seed)}));
}

static void choose_davidson(Solver *solver, int count, int seed) {
    enum { MORE_STARTS = 3, BLOCK = 3 };
    Scope *scope = solver->scope;
    PETSC(scope, EPSSetType(solver->eps, EPSGD));
    give_solve(solver, STPRECOND);
    PETSC(scope, EPSSetWhichEigenpairs(solver->eps, EPS_SMALLEST_REAL));
    PETSC(scope, EPSSetConvergenceTestFunction(solver->eps, measure_residual, solver, NULL));
    const int starts = count + MORE_STARTS;
    PETSC(scope, EPSSetDimensions(solver->eps, count, 3 * starts, 3 * starts));
    PETSC(scope, EPSGDSetBlockSize(solver->eps, BLOCK));
    PETSC(scope, EPSGDSetInitialSize(solver->eps, starts));
    PETSC(scope, EPSGDSetRestart(solver->eps, starts, 0));
    Vec *space = NEW(scope, Vec, starts);
    for (int k = 0; k < starts; k++)
        space[k] = random_start(solver, seed + k);
    PETSC(scope, EPSSetInitialSpace(solver->eps, starts, space));
}

static void set_up(Solver *solver, int count, double tolerance, Modes known) {
    Scope *scope = solver->scope;
    const Vibration *vibration = solver->vibration;
    solver->stiffness = create_shell(solver, apply_stiffness);
    solver->mass = create_shell(solver, apply_mass);
    PETSC(scope, EPSCreate(vibration->model->team->comm, &solver->eps));
    petsc_own(scope, solver->eps);
    PETSC(scope, EPSSetOperators(solver->eps, solver->stiffness, solver->mass));
    PETSC(scope, EPSSetProblemType(solver->eps, EPS_GHEP));
    PETSC(scope, EPSSetTolerances(solver->eps, tolerance, 300 + 100 * count));
    if (vibration->linear)
        choose_davidson(solver, count, 1000 * known.count);
    else
        choose_krylov_schur(solver, count, vibration->freedoms.total - known.count, known.count);
    Vec *deflated = NEW(scope, Vec, known.count);
    for (Index m = 0; m < known.count; m++)
        deflated[m] = vector_of(solver, known.items[m].shape);
    PETSC(scope, EPSSetDeflationSpace(solver->eps, known.count, deflated));
    const PetscErrorCode code = vibration->takes_options ? EPSSetFromOptions(solver->eps) : 0;
    if (code)
        fail_input(scope, (Place){0}, "SLEPc cannot work with the options given: %s",
                   petsc_cause(code));
}

static Mode mode_at(Scope *scope, Solver *solver, PetscInt k, Vec vector) {
    const Model *model = solver->vibration->model;
    PetscScalar found;
    PETSC(scope, EPSGetEigenpair(solver->eps, k, &found, NULL, vector, NULL));
    if (through_nodes(solver, multiply_mass, 1, vector, vector))
        fail_again(scope);
    const double length = sqrt(field_dot(model, solver->in, solver->out));
    const Mode mode = {found - solver->vibration->shift, model_field(scope, model)};
    for (Index node = 0; node < model->layout->owned; node++)
        mode.shape[node] = scale(1 / length, solver->in[node]);
    return mode;
}

// Beside an eigenvalue that is this much nearer to the shift, one has lost digits. It is found
// again without that.
static bool has_lost_digits(const Solver *solver, PetscInt k) {
    PetscScalar first, found;
    PETSC(solver->scope, EPSGetEigenvalue(solver->eps, 0, &first, NULL));
    PETSC(solver->scope, EPSGetEigenvalue(solver->eps, k, &found, NULL));
    return !solver->vibration->linear && fabs(found) > 1e6 * fabs(first);
}

void find_more_modes(Scope *scope, const Vibration *vibration, int count, double tolerance,
                     Modes *modes) {
    const Model *model = vibration->model;
    PETSC(scope, SlepcInitializeNoArguments()); // does nothing the second time
    Scope *scratch = scope_open(scope);
    double mass = 0;
    for (int b = 0; b < model->scene->body_count; b++)
        mass += model->bodies[b].mass;
    Solver solver = {scratch, vibration, mass / (double)model->layout->total,
                     model_field(scratch, model), model_field(scratch, model)};
    set_up(&solver, count, tolerance, *modes);
    const PetscErrorCode code = EPSSolve(solver.eps);
    if (solver.has_failed)
        fail_again(scope);
    PETSC(scope, code);
    PetscInt converged;
    PETSC(scope, EPSGetConverged(solver.eps, &converged));
    if (converged == 0)
        fail_solve(scope,
                   "no further mode converged after %d; ask for fewer, or for those --near "
                   "another frequency",
                   modes->count);
    Vec vector = vector_of(&solver, solver.in);
    for (PetscInt k = 0; k < converged && modes->count < vibration->freedoms.total; k++)
        if (!has_lost_digits(&solver, k)) {
            const Mode mode = mode_at(scope, &solver, k, vector);
            *APPEND(scope, *modes) = mode;
        }
    scope_close(scratch);
}
