// Mooney and Rivlin's rubber: ψ = c10 (Ī₁ − 3) + c01 (Ī₂ − 3) + bulk/2 (J − 1)², in the invariants
// of J^(−2/3) FᵀF.
#include "physics/generated/mooney_rivlin_law.h"
#include "physics/solid/hooke.h"

enum { C10, C01, BULK, RUBBER_DENSITY };

static const Parameter parameters[] = {
    [C10] = {"c10", "force/length²", "The factor of Ī₁ − 3", -INFINITY, INFINITY},
    [C01] = {"c01", "force/length²", "The factor of Ī₂ − 3. The shear modulus is 2 (c10 + c01)",
             -INFINITY, INFINITY},
    [BULK] = {"bulk", "force/length²", "The bulk modulus", ABOVE_ZERO},
    [RUBBER_DENSITY] = {"density", "mass/length³", "Mass per rest volume", ABOVE_ZERO},
    {0},
};

static Moduli moduli(const double *given) {
    const double sum = given[C10] + given[C01];
    return with_moduli((Moduli){.blend = given[C01] / sum}, 2 * sum, given[BULK]);
}

static Bulk bulk(const double *given, double edge_length) {
    (void)edge_length;
    return solid_bulk(moduli(given), given[RUBBER_DENSITY]);
}

static const char *objection(const double *given) {
    return given[C10] + given[C01] > 0 ? NULL
                                       : "c10 + c01 is half the shear modulus; keep it above 0";
}

#define ENERGY                                                                                     \
    "mu / 2 * ((1 - blend) * (isochoric * I1 - 3) + blend * (isochoric**2 * I2 - 3))"              \
    " + (lam + 2 * mu / 3) / 2 * j**2"
#define DILATATION "j"
HYPERELASTIC_KERNEL(elastic, mooney_rivlin_law);

const MaterialModel mooney_rivlin_model = {
    .name = "mooney-rivlin",
    .summary = "Rubber, with two constants for its shape and one for its volume. No tet inverts.",
    .type = BODY_SOLID,
    .parameters = parameters,
    .energies = {{ON_CELLS, &elastic, &finite_strain_damping}},
    .bulk = bulk,
    .objection = objection,
    .moduli = moduli,
};
