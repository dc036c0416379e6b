// Written by derive.py with SymPy 1.11.1. Edit that, not this.
// clang-format off
// NOLINTBEGIN(readability-function-size)
#pragma once

#include "base/wide_math.h"
#include "physics/solid/hooke.h"
#include "physics/solid/hyperelastic.h"

ALWAYS_INLINE Law stvk_law(Moduli moduli, Wide mean_stress, Wide a, Wide b, Wide j) {
    const double mu = moduli.mu, lambda = moduli.lambda, blend = moduli.blend;
    (void)a, (void)b, (void)j, (void)blend;
    Law law = {.uses = {true, true, false}, .couples = {{true, false, false}, {false, false, false}, {false, false, false}}};
    const Wide t0 = a*lambda + mean_stress;
    law.energy = ((1.0/2))*(a*a)*lambda + a*mean_stress + b*mu;
    law.pressure_part = t0;
    law.first[0] = t0;
    law.second[0][0] = wide(lambda);
    law.second[0][1] = wide(0);
    law.second[0][2] = wide(0);
    law.first[1] = wide(mu);
    law.second[1][0] = wide(0);
    law.second[1][1] = wide(0);
    law.second[1][2] = wide(0);
    law.first[2] = wide(0);
    law.second[2][0] = wide(0);
    law.second[2][1] = wide(0);
    law.second[2][2] = wide(0);
    return law;
}

void stvk_law_sum(const Groups *groups);

// NOLINTEND(readability-function-size)
