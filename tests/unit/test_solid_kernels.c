// The kernels that wrap each solid's own, and those on faces, against differences.
#include "kernel_check.h"

#include "base/wide_math.h"
#include "physics/pressure.h"
#include "physics/solid/quadratic_tet.h"
#include "physics/solid/relaxing.h"
#include "physics/solid/surface_tension.h"
#include "physics/wind.h"

enum { TRIALS = 4, MOST_NUMBERS = 200 };

typedef struct {
    Wide constants[MOST_NUMBERS];
    Vec3 rest[LANES][MAX_NODES];
    Batch batch;
} Sample;

// A curved cell near the unit simplex in each lane, displaced by up to `size`.
static void draw(Sample *sample, const Kernel *kernel, int dimension, double size) {
    static const double parameters[] = {1.3};
    *sample = (Sample){0};
    sample->batch =
        (Batch){.parameters = parameters,
                .constants = sample->constants,
                .damping = 0.7,
                .kernel = kernel,
                .memory = sample->constants + kernel->constant_count - kernel->memory_count};
    for (int lane = 0; lane < LANES; lane++) {
        RestShape shape = {0};
        for (int n = 0; n < kernel->nodes; n++) {
            const int *ends = n <= dimension ? (int[]){n, n} : EDGE_ENDS[n - dimension - 1];
            const Vec3 middle = scale(0.5, add(unit_axis(ends[0] - 1), unit_axis(ends[1] - 1)));
            shape.at[n] = sample->rest[lane][n] = add(middle, random_vector(0.03));
            set_lane(&sample->batch.u[n], lane, random_vector(size));
        }
        double constants[MAX_CONSTANTS] = {0};
        kernel->prepare(parameters, &shape, constants);
        for (int c = 0; c < kernel->constant_count - kernel->memory_count; c++)
            sample->constants[c][lane] = constants[c];
    }
}

// Gives it a past, and moves it on.
static void take_step(Sample *sample) {
    const Kernel *kernel = sample->batch.kernel;
    sample->batch.step = 0.3;
    kernel->remember(&sample->batch, (Wide *)sample->batch.memory);
    for (int n = 0; n < kernel->nodes; n++)
        for (int lane = 0; lane < LANES; lane++)
            set_lane(&sample->batch.u[n], lane, random_vector(0.03));
}

static void check_elastic(const Kernel *kernel, Moduli moduli) {
    Sample sample;
    draw(&sample, kernel, TETS, 0.03);
    sample.batch.moduli = moduli;
    if (kernel->remember)
        take_step(&sample);
    check_derivatives(kernel, &sample.batch, true);
    check_convex(kernel, &sample.batch);
}

// At rest it is α K v, with the same bulk modulus on the mean.
static void check_damping(const Kernel *elastic, const Kernel *damping, Moduli moduli) {
    Sample sample;
    draw(&sample, elastic, TETS, 0);
    sample.batch.moduli = moduli;
    Blocks stiffness;
    elastic->hessian(&sample.batch, false, &stiffness);
    sample.batch.kernel = damping;
    sample.batch.velocity_rate = 3;
    check_derivatives(damping, &sample.batch, false);
    for (int n = 0; n < elastic->nodes; n++)
        for (int lane = 0; lane < LANES; lane++)
            set_lane(&sample.batch.v[n], lane, random_vector(1));
    WideVec gradient[MAX_NODES];
    damping->gradient(&sample.batch, gradient);
    for (int p = 0; p < 3 * elastic->nodes; p++) {
        Wide product = wide(0);
        for (int q = 0; q < 3 * elastic->nodes; q++)
            product += entry(&stiffness, p, q) * sample.batch.v[q / 3].at[q % 3];
        check_lanes(gradient[p / 3].at[p % 3], sample.batch.damping * product, 1e-10);
    }
}

// Under a uniform strain it has the linear tet's stress at every point.
static void check_patch(const Kernel *quadratic, Moduli moduli) {
    const Mat3 H = {{random_vector(0.2), random_vector(0.2), random_vector(0.2)}};
    Sample samples[2];
    for (int k = 0; k < 2; k++) {
        draw(&samples[k], k ? quadratic : quadratic->inner, TETS, 0);
        samples[k].batch.moduli = moduli;
        for (int n = 0; n < samples[k].batch.kernel->nodes; n++)
            for (int lane = 0; lane < LANES; lane++)
                set_lane(&samples[k].batch.u[n], lane, apply(H, samples[k].rest[lane][n]));
    }
    const WideMat expected = quadratic->inner->tensors[TENSOR_STRESS](&samples[0].batch);
    WideMat stresses[TET_POINTS];
    quadratic_stresses(&samples[1].batch, stresses);
    for (int k = 0; k < 9 * TET_POINTS; k++)
        check_lanes(stresses[k / 9].row[k / 3 % 3].at[k % 3], expected.row[k / 3 % 3].at[k % 3],
                    1e-11);
}

// A tet that is inside out, flat, or a point has finite forces and a convex Hessian.
static void check_recovery(const Kernel *kernel) {
    static const double stretches[LANES][3] = {{1.2, 0.9, -0.5}, {1, 1, 0}, {1, 0, 0}, {0, 0, 0}};
    Sample sample;
    draw(&sample, kernel, TETS, 0);
    sample.batch.moduli = (Moduli){1, 2};
    for (int k = 0; k < 12 * LANES; k++) {
        const int lane = k / 12, n = k / 3 % 4, i = k % 3;
        sample.batch.u[n].at[i][lane] = (stretches[lane][i] - 1) * sample.rest[lane][n].at[i];
    }
    WideVec gradient[MAX_NODES];
    CHECK(wide_all(kernel->gradient(&sample.batch, gradient) > 0));
    CHECK(wide_all(wide_norm(gradient[0]) < 100));
    CHECK(gradient[3].at[2][0] < 0 && gradient[3].at[2][1] < 0); // corner 3 is pushed back up
    check_convex(kernel, &sample.batch);
}

static void check_solid(const MaterialModel *model, double bulk) {
    static const Prony prony = {2, {0.3, 0.5}, {0.1, 2}};
    const Moduli moduli = with_moduli((Moduli){.blend = 0.3}, 0.1, 0.1 * bulk);
    const Energy *energy = &model->energies[0];
    const Kernel relaxing = relaxing_kernel(energy->elastic, &prony);
    const Kernel quadratic = quadratic_kernel(energy->elastic), both = quadratic_kernel(&relaxing),
                 damping = quadratic_kernel(energy->damping);
    check_elastic(&relaxing, moduli);
    check_elastic(&quadratic, moduli);
    check_elastic(&both, moduli);
    check_damping(&quadratic, &damping, moduli);
    check_patch(&quadratic, moduli);
    if (model->may_invert)
        check_recovery(energy->elastic);
}

static void check_tension(const Kernel *kernel) {
    Sample sample;
    draw(&sample, kernel, TRIANGLES, 0.1);
    check_derivatives(kernel, &sample.batch, true);
    check_convex(kernel, &sample.batch);
}

static void check_curved_load(const Kernel *kernel) {
    Sample sample;
    draw(&sample, kernel, TRIANGLES, 0.1);
    for (int c = CURVED_FACE_CONSTANTS; c < kernel->constant_count; c++)
        sample.constants[c] = wide(random_between(1, 2));
    sample.batch.velocity_rate = 3;
    check_symmetric_tangent(kernel, &sample.batch);
    check_convex(kernel, &sample.batch);
}

// Eigenvalues that are known, of which two or three are often close or equal.
static void check_largest_eigenvalue(void) {
    for (int trial = 0; trial < 20000; trial++) {
        const Vec3 axis = normalized(random_vector(1));
        const double radians = random_between(0, 3), first = random_between(-1, 1);
        const double values[] = {first, first + (trial % 5 > 0) * pow(10, random_between(-14, 0)),
                                 trial % 7 ? random_between(-2, 2) : first};
        WideMat matrix = {0};
        for (int k = 0; k < 3; k++) {
            const Vec3 v = turned_about(axis, radians, unit_axis(k));
            const WideVec lanes = {{wide(v.x), wide(v.y), wide(v.z)}};
            matrix = mat_add_outer(matrix, wide_scale(wide(values[k]), lanes), lanes);
        }
        CHECK_NEAR(mat_largest_eigenvalue(matrix)[0], fmax(values[1], values[2]), 1e-12);
    }
}

// ∫ Π lᵢ^nᵢ over the simplex is d! Π nᵢ!/(d + Σ nᵢ)! of its size.
static void check_rule(int dimension) {
    const Rule rule = quintic_rule(dimension);
    for (int code = 0; code < 6 * 6 * 6 * 6; code++) {
        const int powers[] = {code % 6, code / 6 % 6, code / 36 % 6, code / 216};
        int degree = 0;
        double exact = tgamma(dimension + 1), sum = 0;
        for (int i = 0; i <= dimension; i++) {
            degree += powers[i];
            exact *= tgamma(powers[i] + 1);
        }
        for (int k = 0; k < rule.count; k++) {
            double value = rule.points[k].weight;
            for (int i = 0; i <= dimension; i++)
                value *= pow(rule.points[k].at[i], powers[i]);
            sum += value;
        }
        if (degree <= 5)
            CHECK_NEAR(sum, exact / tgamma(dimension + degree + 1), 1e-15);
    }
}

static void all(void *scope) {
    (void)scope;
    check_largest_eigenvalue();
    for (int dimension = SEGMENTS; dimension <= TETS; dimension++)
        check_rule(dimension);
    for (int trial = 0; trial < TRIALS; trial++) {
        check_tension(&surface_tension_kernel);
        check_tension(&curved_surface_tension_kernel);
        check_curved_load(&curved_pressure_kernel);
        check_curved_load(&curved_wind_kernel);
    }
    for (const MaterialModel *const *model = material_models; *model; model++)
        for (int trial = 0; (*model)->moduli && trial < TRIALS && !failed_checks; trial++) {
            check_solid(*model, trial % 2 ? 2 : 100);
            if (failed_checks)
                fprintf(stderr, "in %s\n", (*model)->name);
        }
}

int main(void) {
    return run_tests(all);
}
