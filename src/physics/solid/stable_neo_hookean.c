// The stable neo-Hookean solid (after Smith, de Goes and Kim 2018):
// ψ = μ/2 (I₁ − 3) − μ (J − 1) + (λ + μ)/2 (J − 1)².
#include "physics/generated/stable_neo_hookean_law.h"
#include "physics/solid/hooke.h"

#define ENERGY "mu * a - mu * j + (lam + mu) / 2 * j**2"
#define DILATATION "j"
HYPERELASTIC_KERNEL(elastic, stable_neo_hookean_law);

const MaterialModel stable_neo_hookean_model = {
    .name = "stable-neo-hookean",
    .summary = "Rubber-like, with an energy that is finite for any shape. Inverted tets recover.",
    HOOKE_SOLID,
    .energies = {{ON_CELLS, &elastic, &finite_strain_damping}},
    .may_invert = true,
};
