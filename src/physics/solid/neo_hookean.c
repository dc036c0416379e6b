// The compressible neo-Hookean solid: ψ = μ/2 (I₁ − 3) − μ ln J + λ/2 (ln J)².
#include "physics/generated/neo_hookean_law.h"
#include "physics/solid/hooke.h"

#define ENERGY "mu * a - mu * log(1 + j) + lam / 2 * log(1 + j)**2"
#define DILATATION "log(1 + j)"
HYPERELASTIC_KERNEL(elastic, neo_hookean_law);

const MaterialModel neo_hookean_model = {
    .name = "neo-hookean",
    .summary = "Rubber-like, for large strains. Its energy grows without bound as a tet is "
               "flattened, so none inverts.",
    HOOKE_SOLID,
    .energies = {{ON_CELLS, &elastic, &finite_strain_damping}},
};
