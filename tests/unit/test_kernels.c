// Walks the table of materials: every kernel against differences, rigid motion and its lanes.
#include "kernel_check.h"

#include "base/wide_math.h"
#include "physics/kernel.h"
#include "physics/pressure.h"
#include "physics/shell/held_hinge.h"
#include "physics/shell/limit.h"
#include "physics/wind.h"

#include <string.h>

enum { TRIALS = 40 };

typedef struct {
    const Kernel *kernel;
    double parameters[MAX_PARAMETERS];
    Vec3 rest[LANES][MAX_NODES];
    Wide constants[MAX_CONSTANTS];
    Batch batch;
} Sample;

// A plain material has none of the extras that make it other than Hooke's and Rayleigh's at rest.
static double draw_parameter(const Parameter *parameter, bool is_plain) {
    if (parameter->form == ONE_WORD) {
        int count = 0;
        while (parameter->words[count])
            count++;
        return floor(random_between(0, count));
    }
    if (is_plain && (parameter->optional || parameter->in_group))
        return parameter->fallback;
    if (strcmp(parameter->name, "poisson") == 0)
        return random_between(0.1, parameter->high_included ? 0.5 : 0.4);
    return strcmp(parameter->name, "strain") == 0 ? 0.02 : random_between(1, 2);
}

static bool has_angles(const Kernel *kernel) {
    return kernel->nodes == 6;
}

// A different stencil in each lane, near the unit tet's corners, displaced by up to `size`. Node
// 3 + k of a triangle with angles has that of side k as its component k.
static void draw(Sample *sample, const MaterialModel *model, const Kernel *kernel, double size,
                 bool is_plain) {
    *sample = (Sample){.kernel = kernel};
    for (int p = 0; model->parameters[p].name; p++)
        sample->parameters[p] = draw_parameter(&model->parameters[p], is_plain);
    sample->batch = (Batch){.parameters = sample->parameters,
                            .constants = sample->constants,
                            .damping = 0.7,
                            .kernel = kernel};
    if (model->moduli)
        sample->batch.moduli = model->moduli(sample->parameters);
    for (int lane = 0; lane < LANES; lane++) {
        RestShape shape = {0};
        for (int n = 0; n < MAX_NODES; n++) {
            shape.at[n] = sample->rest[lane][n] = add(unit_axis(n - 1), random_vector(0.1));
            shape.pick[n] = unit_axis(n - 3);
            shape.uv[n % 3] = add(unit_axis(n % 3 - 1), random_vector(0.2));
            shape.uv[n % 3].z = 0;
            set_lane(&sample->batch.u[n], lane, random_vector(size));
        }
        double constants[MAX_CONSTANTS] = {0};
        if (kernel->prepare)
            kernel->prepare(sample->parameters, &shape, constants);
        else if (kernel == &limit_kernel)
            membrane_prepare(&shape, 0, constants);
        else
            strain_prepare(4, 1.3, &shape, constants);
        for (int c = 0; c < kernel->constant_count; c++)
            sample->constants[c][lane] = constants[c];
    }
}

// Ends a step where the sample is.
static void remember(Sample *sample) {
    const Kernel *kernel = sample->kernel;
    if (kernel->remember)
        kernel->remember(&sample->batch,
                         sample->constants + kernel->constant_count - kernel->memory_count);
}

static void check_convex_is_exact(const Kernel *kernel, const Batch *batch) {
    Blocks exact, convex;
    kernel->hessian(batch, false, &exact);
    kernel->hessian(batch, true, &convex);
    for (int p = 0; p < 3 * kernel->nodes; p++)
        for (int q = 0; q < 3 * kernel->nodes; q++)
            check_lanes(entry(&convex, p, q), entry(&exact, p, q), 1e-9);
}

static Vec3 side_of(const Sample *sample, const Batch *batch, int lane, int side) {
    const int a = side_start(side), b = side_end(side);
    return normalized(sub(add(sample->rest[lane][b], get_lane(&batch->u[b], lane)),
                          add(sample->rest[lane][a], get_lane(&batch->u[a], lane))));
}

// Turns and moves the deformed stencils, and sets them spinning.
static Batch move_rigidly(const Sample *sample, double radians) {
    Batch batch = sample->batch;
    for (int lane = 0; lane < LANES; lane++) {
        const Vec3 axis = normalized(random_vector(1)), shift = random_vector(3);
        const Vec3 spin = random_vector(2 * radians), drift = random_vector(2);
        for (int n = 0; n < (has_angles(sample->kernel) ? 3 : MAX_NODES); n++) {
            const Vec3 rest = sample->rest[lane][n], u = get_lane(&batch.u[n], lane);
            const Vec3 moved = add(add(u, shift), turn_displacement(axis, radians, add(rest, u)));
            set_lane(&batch.u[n], lane, moved);
            set_lane(&batch.v[n], lane, add(drift, cross(spin, add(rest, moved))));
        }
        for (int k = 0; k < 3 && has_angles(sample->kernel); k++) {
            const double cosine = dot(axis, side_of(sample, &sample->batch, lane, k));
            batch.u[3 + k].at[k][lane] += 2 * atan(cosine * tan(radians / 2));
            batch.v[3 + k].at[k][lane] = dot(spin, side_of(sample, &batch, lane, k));
        }
    }
    return batch;
}

static void check_rigid_motion(Sample *sample, const Kernel *damping, bool may_turn) {
    WideVec gradient[MAX_NODES];
    const Wide energy = sample->kernel->gradient(&sample->batch, gradient);
    remember(sample);
    const Batch moved = move_rigidly(sample, may_turn ? 2.5 : 0);
    check_lanes(sample->kernel->gradient(&moved, gradient), energy, 1e-12);
    if (sample->kernel->stretch)
        check_lanes(sample->kernel->stretch(&moved), sample->kernel->stretch(&sample->batch),
                    1e-12);
    damping->gradient(&moved, gradient);
    for (int n = 0; n < damping->nodes; n++)
        check_lanes(wide_norm(gradient[n]), wide(0), 1e-11);
}

// Near rest the gradient is K u to full relative precision, and damping is Rayleigh's α K v.
static void check_small_strain(Sample *sample, const Kernel *damping) {
    const double tiny = 1e-14;
    const int nodes = sample->kernel->nodes;
    Batch rest = sample->batch, near = sample->batch;
    for (int n = 0; n < nodes; n++) {
        rest.u[n] = (WideVec){0};
        rest.v[n] = sample->batch.u[n];
        near.u[n] = wide_scale(wide(tiny), sample->batch.u[n]);
    }
    Blocks stiffness;
    WideVec at_rest[MAX_NODES], elastic[MAX_NODES], viscous[MAX_NODES];
    check_lanes(sample->kernel->gradient(&rest, at_rest), wide(0), 0);
    sample->kernel->hessian(&rest, false, &stiffness);
    sample->kernel->gradient(&near, elastic);
    damping->gradient(&rest, viscous);
    for (int p = 0; p < 3 * nodes; p++) {
        Wide product = wide(0);
        for (int q = 0; q < 3 * nodes; q++)
            product += entry(&stiffness, p, q) * rest.v[q / 3].at[q % 3];
        check_lanes(at_rest[p / 3].at[p % 3], wide(0), 0);
        check_lanes(elastic[p / 3].at[p % 3] / tiny, product, 1e-11);
        check_lanes(viscous[p / 3].at[p % 3], rest.damping * product, 1e-11);
    }
    check_convex_is_exact(sample->kernel, &rest);
}

// Padding repeats a stencil in other lanes, so no lane may see its neighbours.
static void check_lanes_are_apart(const Sample *sample) {
    Batch spoiled = sample->batch;
    set_lane(&spoiled.u[1], LANES - 1, vec3(NAN, NAN, NAN));
    WideVec gradient[MAX_NODES];
    const Wide energy = sample->kernel->gradient(&sample->batch, gradient);
    const Wide beside_nan = sample->kernel->gradient(&spoiled, gradient);
    CHECK(isnan(beside_nan[LANES - 1]));
    for (int lane = 0; lane < LANES - 1; lane++)
        CHECK(beside_nan[lane] == energy[lane]);
}

// Tets that share nodes, in two groups, and sums that do not start at zero.
static void check_sum_gradients(const MaterialModel *model, const Kernel *kernel) {
    enum { GROUPS = 2, BATCHES = GROUPS * GROUP_BATCHES, NODES = 11 };
    Wide u[NODES], sums[NODES], expected[NODES], constants[BATCHES * MAX_CONSTANTS];
    uint16_t places[BATCHES][LANES][4];
    for (int node = 0; node < NODES; node++) {
        const Vec3 way = random_vector(0.1);
        u[node] = (Wide){way.x, way.y, way.z};
        sums[node] = expected[node] = wide(node);
    }
    Sample material, shape;
    draw(&material, model, kernel, 0, false);
    for (int b = 0; b < BATCHES; b++) {
        draw(&shape, model, kernel, 0, false);
        shape.batch.moduli = material.batch.moduli;
        memcpy(constants + kernel->constant_count * b, shape.constants,
               (size_t)kernel->constant_count * sizeof(Wide));
        for (int k = 0; k < 4 * LANES; k++) {
            const int node = (int)random_between(0, NODES);
            places[b][k / 4][k % 4] = (uint16_t)(LANES * node);
            set_lane(&shape.batch.u[k % 4], k / 4, vec3(u[node][0], u[node][1], u[node][2]));
        }
        WideVec gradient[MAX_NODES];
        const Wide energy = kernel->gradient(&shape.batch, gradient);
        for (int k = 0; k < 4 * LANES; k++) {
            const Vec3 g = get_lane(&gradient[k % 4], k / 4);
            expected[places[b][k / 4][k % 4] / LANES] +=
                (Wide){g.x, g.y, g.z, k % 4 == 0 ? energy[k / 4] : 0};
        }
    }
    kernel->sum_gradients(&(Groups){GROUPS, material.batch.moduli, (double *)constants, **places,
                                    (double *)u, (double *)sums});
    for (int node = 0; node < NODES; node++)
        check_lanes(sums[node], expected[node], 1e-13);
}

static void check_energy(const MaterialModel *model, const Energy *energy, bool is_plain) {
    Sample sample;
    draw(&sample, model, energy->elastic, 0.12, is_plain);
    if (is_plain)
        check_small_strain(&sample, energy->damping);
    check_derivatives(energy->elastic, &sample.batch, true);
    check_convex(energy->elastic, &sample.batch);
    check_lanes_are_apart(&sample);
    if (energy->elastic->sum_gradients)
        check_sum_gradients(model, energy->elastic);
    check_rigid_motion(&sample, energy->damping, !model->small_turns);
    if (energy->elastic->remember) { // far from where the step began
        const Batch turned = move_rigidly(&sample, 1);
        check_derivatives(energy->elastic, &turned, true);
    }

    // At zero velocity the damping's tangent is symmetric, and so exact.
    sample.batch.velocity_rate = 3;
    check_derivatives(energy->damping, &sample.batch, false);
    sample.batch.v[1] = sample.batch.u[0];
    check_convex(energy->damping, &sample.batch);

    // Under mild tension in every direction a solid is convex, and nothing is to be dropped.
    if (model->type == BODY_SOLID) {
        draw(&sample, model, energy->elastic, 0.002, is_plain);
        for (int lane = 0; lane < LANES; lane++)
            for (int n = 0; n < MAX_NODES; n++)
                set_lane(
                    &sample.batch.u[n], lane,
                    add_scaled(get_lane(&sample.batch.u[n], lane), 0.03, sample.rest[lane][n]));
        const Batch turned = move_rigidly(&sample, 1);
        check_convex_is_exact(energy->elastic, &turned);
    }
}

// A load's constants from `first_value` on are what it is at the corners.
static void check_load(const Kernel *kernel, int first_value) {
    Sample sample;
    draw(&sample, material_models[0], kernel, 0.2, true);
    for (int c = first_value; c < kernel->constant_count; c++)
        sample.constants[c] = wide(random_between(-2, 2));
    sample.batch.velocity_rate = 3;
    sample.batch.v[1] = sample.batch.u[0];
    check_symmetric_tangent(kernel, &sample.batch);
    check_convex(kernel, &sample.batch);
}

// Strains fall on both sides of the barrier's start, of its knee and of the limit.
static void check_limit(void) {
    Sample sample;
    draw(&sample, material_models[0], &limit_kernel, 0.2, true);
    sample.parameters[LIMIT_STRAIN] = 0.15;
    sample.parameters[LIMIT_WIDTH] = 0.2;
    sample.constants[LIMIT_STIFFNESS] = wide(0.1);
    sample.constants[LIMIT_KNEE] = wide(0.5);
    check_derivatives(&limit_kernel, &sample.batch, true);
    check_convex(&limit_kernel, &sample.batch);
}

// Its last node is its first, so their derivatives add up.
static void check_held_hinge(void) {
    Sample sample;
    draw(&sample, material_models[0], &held_hinge_kernel, 0.2, true);
    for (int i = 0; i < 3; i++)
        sample.constants[HELD_CHANGE + i] = wide(random_between(-0.2, 0.2));
    WideVec gradient[MAX_NODES], slope[MAX_NODES];
    held_hinge_kernel.gradient(&sample.batch, gradient);
    gradient[0] = wide_add(gradient[0], gradient[3]);
    for (int q = 0; q < 9; q++)
        check_lanes(gradient[q / 3].at[q % 3],
                    difference(&held_hinge_kernel, sample.batch, q, slope), 1e-7);
}

static void check_elementary_functions(void) {
    for (int trial = 0; trial < 100000; trial++) {
        const double size = pow(10, random_between(-20, trial % 2 ? 1 : 200));
        const double x = trial % 3 ? size : -size / (1.001 + size), y = random_between(-2, 2);
        if (x > -1)
            CHECK_NEAR(wide_log1p(wide(x))[0], log1p(x), 4 * DBL_EPSILON * fabs(log1p(x)));
        CHECK_NEAR(wide_inverse_cbrt(wide(size))[0] * cbrt(size), 1, 4 * DBL_EPSILON);
        CHECK_NEAR(wide_atan2(wide(y), wide(x))[0], atan2(y, x),
                   4 * DBL_EPSILON * fabs(atan2(y, x)));
    }
    CHECK(isnan(wide_log1p(wide(-1))[0]) && isnan(wide_log1p(wide(-7))[0]));
}

static void all(void *scope) {
    (void)scope;
    check_elementary_functions();
    for (int trial = 0; trial < TRIALS; trial++) {
        check_load(&pressure_kernel, PRESSURE_SHARES);
        check_load(&wind_kernel, WIND_VELOCITIES);
        check_limit();
        check_held_hinge();
    }
    for (const MaterialModel *const *model = material_models; *model; model++)
        for (int e = 0; e < MAX_ENERGIES && (*model)->energies[e].elastic; e++)
            for (int trial = 0; trial < TRIALS && !failed_checks; trial++) {
                if ((*model)->energies[e].elastic->gradient)
                    check_energy(*model, &(*model)->energies[e], trial % 2);
                if (failed_checks)
                    fprintf(stderr, "in energy %d of %s\n", e, (*model)->name);
            }
}

int main(void) {
    return run_tests(all);
}
