// St Venant and Kirchhoff's solid: ψ = μ E : E + λ/2 tr²(E).
#include "physics/generated/stvk_law.h"
#include "physics/solid/hooke.h"

#define ENERGY "mu * b + lam / 2 * a**2"
#define DILATATION "a"
HYPERELASTIC_KERNEL(elastic, stvk_law);

const MaterialModel stvk_model = {
    .name = "stvk",
    .summary = "Hooke's law in Green's strain: large turns, small strains. It collapses when "
               "squeezed to under 58 % of its length.",
    HOOKE_SOLID,
    .energies = {{ON_CELLS, &elastic, &finite_strain_damping}},
    .is_polynomial = true,
};
