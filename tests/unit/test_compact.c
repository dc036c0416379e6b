// Products and solves in floats, against sums of the blocks and links in doubles. On any ranks.
#include "ranks_check.h"

#include "parallel/petsc_calls.h"
#include "solve/linear/compact_cg.h"
#include "solve/linear/compact_matrix.h"
#include "solve/linear/linear.h"

#include <string.h>

#define SOLID "material: {model: neo-hookean, young: 1, poisson: 0.3, density: 1}"
#define BOX(name, x, cells)                                                                        \
    "  " name ": {type: solid, " SOLID ", mesh: {box: {min: [" x ", 0, 0], max: [" x ".9, 1, 1], " \
    "cells: [" cells "]}}}\n"
#define SCENE(bodies) "time: {step: 1, end: 1}\nbodies:\n" bodies

// Several chunks on each of three ranks; two bodies; and so little that other ranks own nothing.
static const char LARGE[] = SCENE(BOX("a", "0", "29, 29, 29"));
static const char BOXES[] = SCENE(BOX("a", "0", "6, 5, 5") BOX("b", "1", "3, 3, 3"));
static const char CUBE[] = SCENE(BOX("a", "0", "1, 1, 1"));

enum { MOST_LINKS = 300, MOST_BODIES = 2 };

// Every rank has all the links, with their nodes' rows.
typedef struct {
    Scope *scope;
    const Model *model;
    Linear *linear;
    BlockMatrix *matrix;
    Placement placement;
    TwoLevel *two_level;
    Block *blocks[FIXED_PARTS]; // without the links
    int link_count;
    Link links[MOST_LINKS];
    Index rows[MOST_LINKS][LINK_NODES];
} System;

static System *create_system(Scope *scope, const Team *team, const char *text, const char *young) {
    const Scene *scene = scene_parse(scope, "scene.yaml", (Bytes){text, strlen(text)}, &young, 1);
    System *system = NEW(scope, System, 1);
    const Model *model = system->model = model_create(scope, team, scene, phases_create(scope));
    system->scope = scope;
    system->linear = linear_create(scope, model);
    system->matrix = linear_matrix(system->linear);
    system->placement = placement_create(scope, model);
    placement_update(&system->placement, model, model_field(scope, model));
    system->two_level =
        two_level_create(scope, team, system->matrix, &system->placement, model->vertex_total, 0);
    return system;
}

static Vec3 random_vector(void) {
    const double x = random_between(-1, 1), y = random_between(-1, 1), z = random_between(-1, 1);
    return vec3(x, y, z);
}

// Each rank draws the same numbers.
static Vec3 *random_field(const System *system, double size) {
    const Layout *layout = system->model->layout;
    Vec3 *all = NEW(system->scope, Vec3, layout->total);
    Vec3 *field = model_field(system->scope, system->model);
    for (Index row = 0; row < layout->total; row++)
        all[row] = scale(size, random_vector());
    for (Index node = 0; node < layout->owned; node++)
        field[node] = all[layout->row[node]];
    return field;
}

static void add_links(System *system) {
    const PetscInt *starts;
    PETSC(system->scope, MatGetOwnershipRanges(system->matrix->mat, &starts));
    for (int k = 0; k < system->link_count; k++) {
        const Vec3 direction = scale(0.2, random_vector());
        Link *link = &system->links[k];
        *link =
            (Link){1 + k % LINK_NODES, .stiffness = add_outer(diagonal(0), direction, direction)};
        for (int i = 0; i < link->size; i++) {
            const Index row = system->rows[k][i] =
                (Index)random_between(0, (double)system->model->layout->total);
            int rank = 0;
            while (starts[rank + 1] <= 3 * row)
                rank++;
            link->nodes[i] = (Address){rank, (Index)(row - starts[rank] / 3)};
            link->weights[i] = random_between(-1, 1);
        }
    }
    matrix_offer_links(system->matrix, system->links,
                       system->model->team->rank == 0 ? system->link_count : 0);
    matrix_add_links(system->matrix);
}

// Free bodies, whose inertia is a share of their stiffness.
static void assemble(System *system, double inertia, int link_count) {
    const Model *model = system->model;
    BlockMatrix *matrix = system->matrix;
    matrix_begin(matrix);
    model_add_hessian(model, &(Point){model_field(system->scope, model)}, 0, matrix);
    for (Index node = 0; node < model->layout->owned; node++)
        block_add(matrix_diagonal(matrix, node), inertia * model->stiffness[node], diagonal(1));
    for (int p = 0; p < FIXED_PARTS; p++)
        system->blocks[p] = COPY(system->scope, matrix->parts[p].blocks,
                                 matrix->parts[p].first[model->layout->owned]);
    system->link_count = link_count;
    if (link_count > 0)
        add_links(system);
    matrix_end(matrix);
}

static Vec3 *product(const System *system, const Vec3 *own) {
    const Layout *layout = system->model->layout;
    Vec3 *x = NEW(system->scope, Vec3, layout->total), *y = NEW(system->scope, Vec3, layout->total);
    for (Index node = 0; node < layout->owned; node++)
        x[layout->row[node]] = own[node];
    team_sum(system->model->team, (double *)x, 3 * (int)layout->total);
    for (int k = 0; k < system->link_count; k++) {
        const Link *link = &system->links[k];
        const Index *rows = system->rows[k];
        for (int i = 0; i < link->size; i++)
            for (int j = 0; j < link->size; j++)
                y[rows[i]] = add_scaled(y[rows[i]], link->weights[i] * link->weights[j],
                                        apply(link->stiffness, x[rows[j]]));
    }
    Vec3 *result = model_field(system->scope, system->model);
    for (Index node = 0; node < layout->owned; node++) {
        result[node] = y[layout->row[node]];
        for (int p = 0; p < FIXED_PARTS; p++) {
            const MatrixPart *part = &system->matrix->parts[p];
            for (Index k = part->first[node]; k < part->first[node + 1]; k++)
                result[node] = add(result[node], block_apply(&system->blocks[p][k],
                                                             x[layout->row[part->columns[k]]]));
        }
    }
    return result;
}

// Over one body.
static double distance(const System *system, int body, const Vec3 *a, const Vec3 *b) {
    double squares = 0;
    for (Index node = 0; node < system->model->layout->owned; node++) {
        const Vec3 way = b ? sub(a[node], b[node]) : a[node];
        squares += system->model->body_of[node] == body ? dot(way, way) : 0;
    }
    return sqrt(team_total(system->model->team, squares));
}

static void check_product(const System *system, CompactMatrix *compact, Vec3 *x) {
    const Index owned = system->model->layout->owned;
    const Index *nodes = system->two_level->aggregates.members.values;
    Float3 *given = compact_update(compact, 0.25), *found = NEW(system->scope, Float3, owned);
    for (Index place = 0; place < owned; place++)
        given[place] = float3(x[nodes[place]]);
    double curvature, work = 0;
    PETSC(system->scope, compact_multiply(compact, found, &curvature));
    const Vec3 *expected = product(system, x);
    Vec3 *actual = model_field(system->scope, system->model);
    for (Index place = 0; place < owned; place++) {
        actual[nodes[place]] = scale(4, float3_vec3(found[place]));
        work += dot(x[nodes[place]], expected[nodes[place]]);
    }
    CHECK_NEAR(distance(system, 0, actual, expected) / distance(system, 0, expected, NULL), 0,
               1e-6);
    const Team *team = system->model->team;
    CHECK_NEAR(4 * team_total(team, curvature) / team_total(team, work), 1, 1e-6);
}

// The pattern gains links, more of them and fewer. First a translation must feel the inertia
// alone, though that is below the round-off of the blocks.
static void test_products(System *system) {
    CompactMatrix *compact =
        compact_create(system->scope, system->matrix, &system->two_level->aggregates);
    CHECK(system->model->vertex_total < 10000 || system->model->team->size > 3 ||
          compact_chunks(compact).count > 1);
    Vec3 *translation = model_field(system->scope, system->model);
    for (Index node = 0; node < system->model->layout->owned; node++)
        translation[node] = vec3(1, -2, 3);
    assemble(system, 1e-8, 0);
    check_product(system, compact, translation);
    static const int COUNTS[] = {0, 9, MOST_LINKS, 2};
    for (int k = 0; k < COUNT_OF(COUNTS); k++) {
        system->matrix->threads = 1 + k % 2;
        assemble(system, 0.1, COUNTS[k]);
        check_product(system, compact, random_field(system, 1));
    }
}

// Each body's goal is a share of its own load, and the first's load is far larger.
static Vec3 *random_load(const System *system, double size, double share, double *goals) {
    Vec3 *rhs = random_field(system, size);
    for (Index node = 0; node < system->model->layout->owned; node++)
        rhs[node] = scale(system->model->body_of[node] == 0 ? 1 : 0.03, rhs[node]);
    for (int b = 0; b < system->model->scene->body_count; b++)
        goals[b] = share * distance(system, b, rhs, NULL);
    return rhs;
}

static void check_goals(const System *system, const Vec3 *rhs, const double *goals, const Vec3 *x) {
    const Vec3 *found = product(system, x);
    for (int b = 0; b < system->model->scene->body_count; b++)
        CHECK_NEAR(distance(system, b, found, rhs) / goals[b], 0, 1.1);
}

// With no doubles to fall back on.
static CgOutcome solve_in_floats(const System *system, double load) {
    enum { MOST_ITERATIONS = 100 };
    double goals[MOST_BODIES] = {1, 1};
    const Vec3 *rhs = random_load(system, load, 1e-3, goals);
    CompactCg *cg = compact_cg_create(system->scope, system->model, system->two_level, NULL);
    CHECK(two_level_update(system->two_level));
    compact_cg_update(cg);
    const double weights[MOST_BODIES] = {1 / goals[0], 1 / goals[1]};
    CgProgress progress;
    CgOutcome outcome = CG_GOES_ON;
    PETSC(system->scope, compact_cg_start(cg, rhs, load, weights, &progress));
    for (int k = 0; k < MOST_ITERATIONS && outcome == CG_GOES_ON && progress.length > 1; k++)
        PETSC(system->scope, compact_cg_iterate(cg, &outcome, &progress));
    Vec3 *x = model_field(system->scope, system->model);
    compact_cg_solution(cg, x);
    if (outcome == CG_GOES_ON)
        check_goals(system, rhs, goals, x);
    return outcome;
}

static void check_linear_solve(const System *system) {
    double goals[MOST_BODIES] = {0};
    const Vec3 *rhs = random_load(system, 1, 1e-3, goals);
    Vec3 *x = model_field(system->scope, system->model);
    CHECK(linear_solve(system->linear, model_field(system->scope, system->model), rhs, goals,
                       SOLVE_CHECKED, x));
    check_goals(system, rhs, goals, x);
}

static void test_solves(System *system) {
    assemble(system, 1e-3, 20);
    CHECK(solve_in_floats(system, 1) == CG_GOES_ON);
    check_linear_solve(system);
    assemble(system, 1e-10, 0);
    CHECK(solve_in_floats(system, 1) == CG_NEEDS_DOUBLES);
    check_linear_solve(system);
}

// Neither these stiffnesses nor these loads fit in a float.
static void test_units(Scope *scope, const Team *team) {
    static const char *const YOUNGS[] = {"bodies.a.material.young=1e45",
                                         "bodies.a.material.young=1e-45"};
    for (int k = 0; k < COUNT_OF(YOUNGS); k++) {
        System *system = create_system(scope, team, SCENE(BOX("a", "0", "4, 4, 4")), YOUNGS[k]);
        assemble(system, 1e-3, 0);
        CHECK(solve_in_floats(system, 1e50) == CG_GOES_ON);
        CHECK(solve_in_floats(system, 1e-50) == CG_GOES_ON);
    }
}

static void all(void *parent) {
    Team team = team_create(parent, MPI_COMM_WORLD);
    team.threads = 1;
    const char *const scenes[] = {LARGE, BOXES, CUBE};
    for (int k = 0; k < COUNT_OF(scenes); k++) {
        Scope *scope = scope_open(parent);
        System *system = create_system(scope, &team, scenes[k], "bodies.a.material.young=3");
        test_products(system);
        if (scenes[k] != LARGE)
            test_solves(system);
        scope_close(scope);
    }
    test_units(parent, &team);
}

int main(int count, char **words) {
    return run_tests_on_ranks(count, words, all);
}
