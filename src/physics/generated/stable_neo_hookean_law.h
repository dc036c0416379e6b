// Written by derive.py with SymPy 1.11.1. Edit that, not this.
// clang-format off
// NOLINTBEGIN(readability-function-size)
#pragma once

#include "base/wide_math.h"
#include "physics/solid/hooke.h"
#include "physics/solid/hyperelastic.h"

ALWAYS_INLINE Law stable_neo_hookean_law(Moduli moduli, Wide mean_stress, Wide a, Wide b, Wide j) {
    const double mu = moduli.mu, lambda = moduli.lambda, blend = moduli.blend;
    (void)a, (void)b, (void)j, (void)blend;
    Law law = {.uses = {true, false, true}, .couples = {{false, false, false}, {false, false, false}, {false, false, true}}};
    const Wide t0 = j*mu;
    const Wide t1 = wide(((1.0/2))*lambda + ((1.0/2))*mu);
    law.energy = a*mu + (j*j)*t1 + j*mean_stress - t0;
    law.pressure_part = j*lambda + mean_stress + t0;
    law.first[0] = wide(mu);
    law.second[0][0] = wide(0);
    law.second[0][1] = wide(0);
    law.second[0][2] = wide(0);
    law.first[1] = wide(0);
    law.second[1][0] = wide(0);
    law.second[1][1] = wide(0);
    law.second[1][2] = wide(0);
    law.first[2] = 2*j*t1 + mean_stress - mu;
    law.second[2][0] = wide(0);
    law.second[2][1] = wide(0);
    law.second[2][2] = wide(lambda + mu);
    return law;
}

void stable_neo_hookean_law_sum(const Groups *groups);

// NOLINTEND(readability-function-size)
