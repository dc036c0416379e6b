// Provot's cloth (1995): springs against stretch, shear and bending, each with a dashpot beside it.
#include "physics/shell/cloth.h"
#include "physics/shell/measures.h"

enum { K_STRETCH, K_SHEAR, K_BEND, DAMPING, AREAL_DENSITY, THICKNESS, BIPHASIC, KNEE, FACTOR };

static const Parameter spring_parameters[] = {
    [K_STRETCH] = {"k_stretch", "force/length", "Of each stretch spring", ABOVE_ZERO},
    [K_SHEAR] = {"k_shear", "force/length", "Of each shear spring", FROM_ZERO},
    [K_BEND] = {"k_bend", "force/length", "Of each bend spring", FROM_ZERO},
    [DAMPING] = {"damping", "force × time/length", "Of each spring, per rate of its length",
                 FROM_ZERO, .optional = true},
    [AREAL_DENSITY] = AREAL_DENSITY_PARAMETER,
    [THICKNESS] = CONTACT_THICKNESS_PARAMETER,
    [BIPHASIC] = {"biphasic", "", "Makes the springs stiffen", .optional = true, .form = GROUP},
    [KNEE] = {"strain", "1",
              "The stretch, less 1, past which a spring stiffens; never if `biphasic` is left out",
              FROM_ZERO, .in_group = true},
    [FACTOR] = {"factor", "1", "How many times as steep its force is from there", ABOVE_ZERO,
                .fallback = 1, .in_group = true},
    {0},
};

// k/2 (|e| − |ē|)² is w C² for the strain C and w = k |ē|²/2.
static void prepare_spring(double k, const RestShape *rest, double *constants) {
    const Vec3 edge = sub(rest->at[1], rest->at[0]);
    strain_prepare(2, k * dot(edge, edge) / 2, rest, constants);
}

static void prepare_stretch(const double *parameters, const RestShape *rest, double *constants) {
    prepare_spring(parameters[K_STRETCH], rest, constants);
}

static void prepare_shear(const double *parameters, const RestShape *rest, double *constants) {
    prepare_spring(parameters[K_SHEAR], rest, constants);
}

static void prepare_bend(const double *parameters, const RestShape *rest, double *constants) {
    prepare_spring(parameters[K_BEND], rest, constants);
}

static void prepare_triangle(const double *parameters, const RestShape *rest, double *constants) {
    (void)parameters;
    strain_prepare(3, 0, rest, constants);
}

// Past the knee, a second spring works beside the first.
ALWAYS_INLINE StrainResponse biphasic(const Batch *batch, const Strain *strain, Wide rate) {
    const StrainResponse first = quadratic(batch, strain, rate);
    const Wide past = strain->value - batch->parameters[KNEE];
    const Wide second =
        wide_select(past > 0, (batch->parameters[FACTOR] - 1) * first.stiffness, wide(0));
    return (StrainResponse){first.energy + second * past * past / 2, first.tension + second * past,
                            first.stiffness + second};
}

ALWAYS_INLINE StrainResponse spring_damping(const Batch *batch, const Strain *strain, Wide rate) {
    return dashpot(batch, batch->parameters[DAMPING] / (strain->factor * strain->factor), rate);
}

STRAIN_FUNCTIONS(spring, EDGE_MEASURE, biphasic)
STRAIN_FUNCTIONS(spring_rate, EDGE_MEASURE, spring_damping)

static const Kernel stretching = {2, STRAIN_CONSTANTS(2), prepare_stretch, FUNCTIONS(spring)};
static const Kernel shearing = {2, STRAIN_CONSTANTS(2), prepare_shear, FUNCTIONS(spring)};
static const Kernel bending = {2, STRAIN_CONSTANTS(2), prepare_bend, FUNCTIONS(spring)};
static const Kernel gauge = {3, STRAIN_CONSTANTS(3), prepare_triangle, .stretch = triangle_stretch};
static const Kernel spring_rate = DAMPING_KERNEL(2, spring_rate);

// A spring with no stiffness is left out, dashpot and all.
static bool shears(const double *parameters) {
    return parameters[K_SHEAR] > 0;
}

static bool bends(const double *parameters) {
    return parameters[K_BEND] > 0;
}

static bool is_damped(const double *parameters) {
    return parameters[DAMPING] > 0;
}

// Along a thread of a square grid.
static Bulk spring_bulk(const double *parameters, double edge_length) {
    (void)edge_length;
    const double modulus = parameters[K_STRETCH] + parameters[K_SHEAR] + 4 * parameters[K_BEND];
    return (Bulk){.density = parameters[AREAL_DENSITY],
                  .wave_speed = sqrt(modulus / parameters[AREAL_DENSITY]),
                  .reach = parameters[THICKNESS] / 2};
}

const MaterialModel mass_spring_model = {
    .name = "mass-spring",
    .summary = "Provot's springs against stretch, shear and bending, on a grid or any triangles.",
    .type = BODY_SHELL,
    .parameters = spring_parameters,
    .energies = {{ON_CELLS, &gauge},
                 {ON_THREADS, &stretching, &spring_rate, .is_viscous = is_damped},
                 {ON_DIAGONALS, &shearing, &spring_rate, shears, is_damped},
                 {ON_SPANS, &bending, &spring_rate, bends, is_damped}},
    .bulk = spring_bulk,
};
