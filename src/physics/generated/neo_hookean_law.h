// Written by derive.py with SymPy 1.11.1. Edit that, not this.
// clang-format off
// NOLINTBEGIN(readability-function-size)
#pragma once

#include "base/wide_math.h"
#include "physics/solid/hooke.h"
#include "physics/solid/hyperelastic.h"

ALWAYS_INLINE Law neo_hookean_law(Moduli moduli, Wide mean_stress, Wide a, Wide b, Wide j) {
    const double mu = moduli.mu, lambda = moduli.lambda, blend = moduli.blend;
    (void)a, (void)b, (void)j, (void)blend;
    Law law = {.uses = {true, false, true}, .couples = {{false, false, false}, {false, false, false}, {false, false, true}}};
    const Wide t0 = wide_log1p(j);
    const Wide t1 = j + 1;
    const Wide t2 = (1/(t1));
    const Wide t3 = lambda*t0;
    const Wide t4 = (1/(t1*t1));
    law.energy = a*mu + ((1.0/2))*lambda*(t0*t0) + mean_stress*t0 - mu*t0;
    law.pressure_part = t2*(j*mu + mean_stress + t3);
    law.first[0] = wide(mu);
    law.second[0][0] = wide(0);
    law.second[0][1] = wide(0);
    law.second[0][2] = wide(0);
    law.first[1] = wide(0);
    law.second[1][0] = wide(0);
    law.second[1][1] = wide(0);
    law.second[1][2] = wide(0);
    law.first[2] = mean_stress*t2 - mu*t2 + t2*t3;
    law.second[2][0] = wide(0);
    law.second[2][1] = wide(0);
    law.second[2][2] = lambda*t4 - mean_stress*t4 + mu*t4 - t3*t4;
    return law;
}

void neo_hookean_law_sum(const Groups *groups);

// NOLINTEND(readability-function-size)
