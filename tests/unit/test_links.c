// Links in the block matrix and in every linear solver, against a dense matrix. On any ranks.
#include "ranks_check.h"

#include "parallel/petsc_calls.h"
#include "solve/linear/linear.h"
#include "solve/linear/two_level.h"

#include <malloc.h>
#include <string.h>

#define SOLID "material: {model: neo-hookean, young: 1, poisson: 0.3, density: 1}"
#define BOX(name, x, cells)                                                                        \
    "  " name ": {type: solid, " SOLID ", mesh: {box: {min: [" x ", 0, 0], max: [" x ".9, 1, 1], " \
    "cells: [" cells "]}}}\n"
#define SCENE(bodies) "time: {step: 1, end: 1}\nbodies:\n" bodies

static const char BOXES[] =
    SCENE(BOX("a", "0", "4, 3, 3") BOX("b", "1", "2, 2, 2") BOX("c", "2", "5, 2, 2"));
// Too small to share out, so other ranks own nothing.
static const char CUBE[] = SCENE(BOX("a", "0", "1, 1, 1"));

// Whatever has a node's index here has it for the nodes of all ranks, by their rows.
typedef struct {
    Scope *scope;
    const Model *model;
    Linear *linear;
    BlockMatrix *matrix;
    Index nodes;
    double *dense;
} System;

static System create_system(Scope *scope, const Team *team, const char *text) {
    const Scene *scene = scene_parse(scope, "scene.yaml", (Bytes){text, strlen(text)}, NULL, 0);
    const Model *model = model_create(scope, team, scene, phases_create(scope));
    Linear *linear = linear_create(scope, model);
    const Index nodes = (Index)model->layout->total;
    return (System){
        scope, model, linear, linear_matrix(linear), nodes, NEW(scope, double, 9 * nodes * nodes)};
}

static double *entry(const System *system, PetscInt row, int i, PetscInt column, int j) {
    return &system->dense[(3 * row + i) * 3 * system->nodes + 3 * column + j];
}

static Vec3 random_vector(unsigned short *seed) {
    const double x = erand48(seed), y = erand48(seed), z = erand48(seed);
    return vec3(x - 0.5, y - 0.5, z - 0.5);
}

static Vec3 *random_field(const System *system) {
    unsigned short seed[3] = {7};
    Vec3 *field = NEW(system->scope, Vec3, system->nodes);
    for (Index node = 0; node < system->nodes; node++)
        field[node] = random_vector(seed);
    return field;
}

static Vec3 *local_part(const System *system, const Vec3 *field) {
    Vec3 *local = model_field(system->scope, system->model);
    for (Index node = 0; node < system->model->layout->count; node++)
        local[node] = field[system->model->layout->row[node]];
    return local;
}

static Vec3 *gathered(const System *system, const Vec3 *local) {
    Vec3 *field = NEW(system->scope, Vec3, system->nodes);
    for (Index node = 0; node < system->model->layout->owned; node++)
        field[system->model->layout->row[node]] = local[node];
    team_sum(system->model->team, (double *)field, 3 * system->nodes);
    return field;
}

static Vec3 *dense_product(const System *system, const Vec3 *x) {
    Vec3 *y = NEW(system->scope, Vec3, system->nodes);
    for (Index row = 0; row < system->nodes; row++)
        for (Index column = 0; column < system->nodes; column++)
            for (int k = 0; k < 9; k++)
                y[row].at[k / 3] += *entry(system, row, k / 3, column, k % 3) * x[column].at[k % 3];
    return y;
}

static double difference(const System *system, const Vec3 *actual, const Vec3 *expected) {
    double error = 0, size = 0;
    for (Index node = 0; node < system->nodes; node++) {
        error += norm(sub(actual[node], expected[node]));
        size += norm(expected[node]);
    }
    return error / size;
}

// Elasticity and inertia, which the dense matrix copies.
static void begin_matrix(const System *system) {
    const Layout *layout = system->model->layout;
    BlockMatrix *matrix = system->matrix;
    Scope *scratch = scope_open(system->scope);
    matrix_begin(matrix);
    model_add_hessian(system->model, &(Point){model_field(scratch, system->model)}, 0, matrix);
    memset(system->dense, 0, 9 * sizeof(double) * (size_t)(system->nodes * system->nodes));
    for (Index row = 0; row < layout->owned; row++) {
        block_add(matrix_diagonal(matrix, row), 0.1, diagonal(1));
        for (const MatrixPart *part = matrix->parts; part < matrix->parts + FIXED_PARTS; part++)
            for (Index k = part->first[row]; k < part->first[row + 1]; k++)
                for (int n = 0; n < 9; n++)
                    *entry(system, layout->row[row], n / 3, layout->row[part->columns[k]], n % 3) =
                        part->blocks[k].column[n % 3].at[n / 3];
    }
    team_sum(system->model->team, system->dense, 9 * system->nodes * system->nodes);
    scope_close(scratch);
}

// Of every size, between any nodes, even repeated ones, and from any rank.
static void add_random_links(const System *system, int seed, Index count, double stiffness) {
    const Team *team = system->model->team;
    unsigned short state[3] = {0, 0, (unsigned short)seed};
    const PetscInt *starts;
    PETSC(system->scope, MatGetOwnershipRanges(system->matrix->mat, &starts));
    Scope *scratch = scope_open(system->scope);
    LIST(Link) links = {0};
    for (Index k = 0; k < count; k++) {
        Link link = {1 + k % LINK_NODES};
        Index rows[LINK_NODES];
        for (int i = 0; i < link.size; i++) {
            rows[i] = (Index)(erand48(state) * system->nodes);
            int rank = 0;
            while (starts[rank + 1] <= 3 * rows[i])
                rank++;
            link.nodes[i] = (Address){rank, (Index)(rows[i] - starts[rank] / 3)};
            link.weights[i] = 2 * erand48(state) - 1;
        }
        for (int term = 0; term <= k % 3; term++) {
            const Vec3 direction = scale(sqrt(stiffness), random_vector(state));
            link.stiffness = add_outer(link.stiffness, direction, direction);
        }
        for (int i = 0; i < link.size; i++)
            for (int j = 0; j < link.size; j++)
                for (int n = 0; n < 9; n++)
                    *entry(system, rows[i], n / 3, rows[j], n % 3) +=
                        link.weights[i] * link.weights[j] * link.stiffness.row[n / 3].at[n % 3];
        if ((int)(erand48(state) * team->size) == team->rank)
            *APPEND(scratch, links) = link;
    }
    matrix_offer_links(system->matrix, links.items, links.count);
    matrix_add_links(system->matrix);
    scope_close(scratch);
}

static void assemble(const System *system, int seed, Index count, double stiffness) {
    begin_matrix(system);
    if (count >= 0)
        add_random_links(system, seed, count, stiffness);
    matrix_end(system->matrix);
}

static Vec vector_over(const System *system, Vec3 *local) {
    Vec vector;
    PETSC(system->scope,
          VecCreateMPIWithArray(system->model->team->comm, 3, 3 * system->model->layout->owned,
                                PETSC_DECIDE, (PetscScalar *)local, &vector));
    petsc_own(system->scope, vector);
    return vector;
}

static void check_mats(const System *system, const Vec3 *x, const Vec3 *expected) {
    const Mat mats[] = {matrix_operator(system->matrix), matrix_as_scalars(system->matrix)};
    for (int m = 0; m < COUNT_OF(mats); m++) {
        Vec3 *y = model_field(system->scope, system->model);
        PETSC(system->scope,
              MatMult(mats[m], vector_over(system, local_part(system, x)), vector_over(system, y)));
        CHECK_NEAR(difference(system, gathered(system, y), expected), 0, 1e-13);
    }
}

// Every third node may move only in a plane, and A becomes P A P + k (I − P).
static void test_products(const System *system, int seed, Index count) {
    const Layout *layout = system->model->layout;
    begin_matrix(system);
    add_random_links(system, seed, count, 10);
    const Vec3 *x = random_field(system);
    Vec3 *y = model_field(system->scope, system->model);
    matrix_add_product(system->matrix, 1, local_part(system, x), y);
    CHECK_NEAR(difference(system, gathered(system, y), dense_product(system, x)), 0, 1e-13);

    Mat3 *projectors = NEW(system->scope, Mat3, system->nodes);
    Vec3 *free_x = NEW(system->scope, Vec3, system->nodes);
    for (Index node = 0; node < system->nodes; node++) {
        const Vec3 normal = scale(node % 3 == 0, normalized(x[system->nodes - 1 - node]));
        projectors[node] = add_outer(diagonal(1), scale(-1, normal), normal);
        free_x[node] = apply(projectors[node], x[node]);
    }
    Vec3 *expected = dense_product(system, free_x);
    for (Index node = 0; node < system->nodes; node++) {
        double k = 0;
        for (int i = 0; i < 3; i++)
            k += *entry(system, node, i, node, i) / 3;
        expected[node] =
            add_scaled(apply(projectors[node], expected[node]), k, sub(x[node], free_x[node]));
    }
    const Mat3 **freedom = NEW(system->scope, const Mat3 *, layout->count);
    for (Index node = 0; node < layout->count; node++)
        freedom[node] = layout->row[node] % 3 == 0 ? &projectors[layout->row[node]] : NULL;
    matrix_hold(system->matrix, freedom);
    matrix_end(system->matrix);
    check_mats(system, x, expected);
}

// With the exact Pᵀ A P, the coarse level gives back from A v any rigid motion v of the bodies.
static void test_coarse_level(const System *system, TwoLevel *two_level, int seed, Index count) {
    const Model *model = system->model;
    assemble(system, seed, count, 10);
    CHECK(two_level_update(two_level));
    const Vec3 *rates = random_field(system);
    Vec3 *v = model_field(system->scope, model), *z = model_field(system->scope, model);
    for (Index node = 0; node < model->layout->owned; node++) {
        const Vec3 *rate = &rates[2 * model->body_of[node]];
        v[node] = add(rate[0], cross(rate[1], model->rest[node]));
    }
    Vec3 *r = local_part(system, dense_product(system, gathered(system, v)));
    PETSC(system->scope, two_level_apply(two_level, r, z));
    // z = D⁻¹ r + v
    Vec3 *found = gathered(system, z), *motion = gathered(system, v);
    for (Index node = 0; node < system->nodes; node++) {
        const Vec3 rest = sub(found[node], motion[node]);
        for (int i = 0; i < 3; i++)
            found[node].at[i] = dot(*(const Vec3 *)entry(system, node, i, node, 0), rest);
    }
    CHECK_NEAR(difference(system, found, gathered(system, r)), 0, 1e-8);
}

static const Vec3 *solve(const System *system) {
    const Vec3 *rhs = random_field(system);
    Vec3 *x = model_field(system->scope, system->model);
    CHECK(linear_solve(system->linear, model_field(system->scope, system->model),
                       local_part(system, rhs), (double[]){1e-9, 1e-9, 1e-9}, SOLVE_CHECKED, x));
    const Vec3 *solution = gathered(system, x);
    CHECK_NEAR(difference(system, dense_product(system, solution), rhs), 0, 1e-6);
    return solution;
}

static bool are_identical(const System *system, const void *a, const void *b) {
    return memcmp(a, b, (size_t)system->nodes * sizeof(Vec3)) == 0;
}

// Neither the matrices in between nor the threads change a bit.
static void test_solves(const System *system) {
    static const Index COUNTS[] = {3000, 40, 40, 0, -1, 1, 3000, 3000};
    const Vec3 *first = NULL;
    for (int k = 0; k < COUNT_OF(COUNTS); k++) {
        system->matrix->threads = 1 + k % 3;
        assemble(system, COUNTS[k] == 3000 ? 0 : k, COUNTS[k], 1);
        const Vec3 *solution = solve(system);
        first = first ? first : solution;
        CHECK(COUNTS[k] != 3000 || are_identical(system, first, solution));
    }
}

// Stiff links defeat CG, and the factor then serves for one more solve.
static void test_direct_for_a_while(const System *system) {
    assemble(system, 1, 40, 1);
    const Vec3 *before = solve(system);
    assemble(system, 2, 150, 1e7);
    solve(system);
    assemble(system, 1, 40, 1);
    const int64_t iterations = linear_iterations(system->linear);
    solve(system);
    CHECK(linear_iterations(system->linear) - iterations <= 2);
    CHECK(are_identical(system, before, solve(system)));
}

static size_t memory_after_solves(System system, int count) {
    Scope *parent = system.scope;
    for (int k = 0; k < count; k++) {
        system.scope = scope_open(parent);
        assemble(&system, k % 2, 4, 1);
        solve(&system);
        scope_close(system.scope);
    }
    return mallinfo2().uordblks;
}

static void test_memory(const System *system) {
    enum { SOLVES = 40, BYTES_FOR_EACH = 200 };
    const size_t before = memory_after_solves(*system, SOLVES);
    CHECK(memory_after_solves(*system, SOLVES) < before + (size_t)SOLVES * BYTES_FOR_EACH);
}

static void test_scene(Scope *scope, const Team *team, const char *text) {
    const System system = create_system(scope, team, text);
    const Placement placement = placement_create(scope, system.model);
    placement_update(&placement, system.model, model_field(scope, system.model));
    TwoLevel *two_level =
        two_level_create(scope, team, system.matrix, &placement, system.model->vertex_total, 0);
    static const Index COUNTS[] = {0, 1, 30, 3000, 5};
    for (int k = 0; k < COUNT_OF(COUNTS); k++) {
        test_products(&system, k, COUNTS[k]);
        test_coarse_level(&system, two_level, k, COUNTS[k]);
    }
    test_solves(&system);
    if (text == BOXES)
        test_direct_for_a_while(&system);
    test_memory(&system);
    linear_restart(system.linear);
    linear_direct_solves(system.linear)->left = 1000;
    test_solves(&system);
    test_memory(&system);
}

static void test_options(Scope *scope, const Team *team) {
    static const char *const OPTIONS[] = {
        "-pc_type gamg -pc_gamg_reuse_interpolation",
        "-pc_type pbjacobi",
        "-pc_type bjacobi -sub_pc_type icc",
        "-ksp_type gmres -pc_type asm",
        "-ksp_type preonly -pc_type redundant",
        "-pc_type jacobi -ksp_reuse_preconditioner",
        "-ksp_type pipecg",
        "-coarse_pc_type gamg",
    };
    for (int k = 0; k < COUNT_OF(OPTIONS); k++) {
        const int failed_before = failed_checks;
        Scope *scratch = scope_open(scope);
        PETSC(scope, PetscOptionsInsertString(NULL, OPTIONS[k]));
        const System system = create_system(scratch, team, BOXES);
        for (int seed = 0; seed < 3; seed++) {
            assemble(&system, seed, seed == 1 ? 200 : 20, 1);
            solve(&system);
        }
        check_at(failed_checks == failed_before, OPTIONS[k], __FILE__, __LINE__);
        PETSC(scope, PetscOptionsClear(NULL));
        scope_close(scratch);
    }
}

static void all(void *scope) {
    Team team = team_create(scope, MPI_COMM_WORLD);
    team.threads = 1;
    test_scene(scope, &team, BOXES);
    test_scene(scope, &team, CUBE);
    test_options(scope, &team);
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
