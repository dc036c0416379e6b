// The cloth of Baraff and Witkin (1998). With w_u and w_v what has become of unit vectors along the
// texture's two directions, the conditions
//
//   C_u = |w_u| − 1,   C_v = |w_v| − 1,   C_s = w_u·w_v − its rest value,   C_b = θ − θ̄
//
// each have an energy k/2 C² and a damping force −d dC/dt ∇C: per rest area, or for C_b per hinge.
#include "physics/shell/cloth.h"
#include "physics/shell/measures.h"
#include "physics/shell/membrane.h"

enum { K_U, K_V, K_SHEAR, K_BEND, D_STRETCH, D_SHEAR, D_BEND, AREAL_DENSITY, THICKNESS, UV_SCALE };

static const Parameter cloth_parameters[] = {
    [K_U] = {"k_stretch", "force/length",
             "Resists stretch: one value, or one along u and one along v", ABOVE_ZERO,
             .form = ONE_OR_TWO},
    [K_V] = {"k_stretch", .form = NEXT_IN_LIST},
    [K_SHEAR] = {"k_shear", "force/length", "Resists a change of angle between u and v", FROM_ZERO},
    [K_BEND] = {"k_bend", "force × length", "Resists a change of angle across each edge",
                FROM_ZERO},
    [D_STRETCH] = {"d_stretch", "force × time/length", "Damps stretch", FROM_ZERO,
                   .optional = true},
    [D_SHEAR] = {"d_shear", "force × time/length", "Damps shear", FROM_ZERO, .optional = true},
    [D_BEND] = {"d_bend", "force × length × time", "Damps bending", FROM_ZERO, .optional = true},
    [AREAL_DENSITY] = AREAL_DENSITY_PARAMETER,
    [THICKNESS] = CONTACT_THICKNESS_PARAMETER,
    [UV_SCALE] = {"uv_scale", "length",
                  "The length of one unit of the texture, which then gives the rest lengths too",
                  ABOVE_ZERO, .optional = true},
    {0},
};

// Without a texture u is x, as it projects on the triangle, or y where that faces along x. Two
// directions within 30° of each other would leave the cloth slack across them, so v is then
// squared.
static void weave_directions(const RestShape *rest, Vec3 axes[2]) {
    const Vec3 normal =
        normalized(cross(sub(rest->at[1], rest->at[0]), sub(rest->at[2], rest->at[0])));
    if (has_uv_axes(rest))
        uv_axes(rest, axes);
    else
        axes[0] = axes[1] = cross(cross(normal, unit_axis(fabs(normal.x) > 0.99)), normal);
    axes[0] = normalized(axes[0]);
    axes[1] = normalized(axes[1]);
    if (norm(cross(axes[0], axes[1])) < 0.5)
        axes[1] = cross(normal, axes[0]);
}

static void prepare_triangle(const double *parameters, const RestShape *rest, double *constants) {
    if (parameters[UV_SCALE] > 0) {
        membrane_prepare(rest, parameters[UV_SCALE], constants);
        return;
    }
    Vec3 axes[2];
    weave_directions(rest, axes);
    membrane_prepare_along(rest, axes, constants);
}

static void prepare_hinge(const double *parameters, const RestShape *rest, double *constants) {
    strain_prepare(4, parameters[K_BEND] / 2, rest, constants);
}

// A stretch condition grows by 1/|w| with Green's strain.
ALWAYS_INLINE Tension elastic_law(const Batch *batch, const Membrane *membrane, bool convex) {
    (void)convex;
    const double *k = batch->parameters + K_U;
    Tension tension = {0};
    for (int i = 0; i < 3; i++) {
        const Wide strain = membrane->strain.at[i], C = i < 2 ? stretch_less_one(strain) : strain;
        const Wide slope = i < 2 ? 1 / (1 + C) : wide(1);
        tension.energy += k[i] / 2 * C * C;
        tension.stress.at[i] = k[i] * C * slope;
        tension.tangent.row[i].at[i] = k[i] * slope * slope * slope;
    }
    return tension;
}

ALWAYS_INLINE Tension viscous_law(const Batch *batch, const Membrane *membrane, bool convex) {
    (void)convex;
    const double *parameters = batch->parameters;
    WideMat viscosity = {0};
    for (int i = 0; i < 3; i++) {
        const double d =
            parameters[i < 2 ? D_STRETCH : D_SHEAR] + batch->damping * parameters[K_U + i];
        viscosity.row[i].at[i] = i < 2 ? d / (1 + 2 * membrane->strain.at[i]) : wide(d);
    }
    return viscous_tension(batch, membrane, viscosity);
}

ALWAYS_INLINE StrainResponse hinge_damping(const Batch *batch, const Strain *strain, Wide rate) {
    (void)strain;
    return dashpot(batch, wide(batch->parameters[D_BEND]), rate);
}

MEMBRANE_FUNCTIONS(stretching, elastic_law)
MEMBRANE_FUNCTIONS(stretching_rate, viscous_law)
STRAIN_FUNCTIONS(bending, HINGE_MEASURE, quadratic)
STRAIN_FUNCTIONS(bending_rate, HINGE_MEASURE, hinge_damping)

static const Kernel stretching = {3, MEMBRANE_CONSTANTS, prepare_triangle, FUNCTIONS(stretching),
                                  .stretch = membrane_stretch};
static const Kernel bending = {4, STRAIN_CONSTANTS(4), prepare_hinge, FUNCTIONS(bending)};
static const Kernel stretching_rate = DAMPING_KERNEL(3, stretching_rate);
static const Kernel bending_rate = DAMPING_KERNEL(4, bending_rate);

static bool damps_stretch(const double *parameters) {
    return parameters[D_STRETCH] + parameters[D_SHEAR] > 0;
}

static bool damps_bending(const double *parameters) {
    return parameters[D_BEND] > 0;
}

static Bulk cloth_bulk(const double *parameters, double edge_length) {
    (void)edge_length;
    const double modulus = fmax(fmax(parameters[K_U], parameters[K_V]), 2 * parameters[K_SHEAR]);
    return (Bulk){.density = parameters[AREAL_DENSITY],
                  .wave_speed = sqrt(modulus / parameters[AREAL_DENSITY]),
                  .reach = parameters[THICKNESS] / 2,
                  .uv_scale = parameters[UV_SCALE]};
}

const MaterialModel baraff_witkin_model = {
    .name = "baraff-witkin",
    .summary = "Baraff and Witkin's woven cloth, with its threads along the texture's u and v.",
    .type = BODY_SHELL,
    .parameters = cloth_parameters,
    .energies = {{ON_CELLS, &stretching, &stretching_rate, .is_viscous = damps_stretch},
                 {ON_HINGES, &bending, &bending_rate, .is_viscous = damps_bending}},
    .bulk = cloth_bulk,
    .follows_uv = true,
};
