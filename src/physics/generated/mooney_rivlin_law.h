// Written by derive.py with SymPy 1.11.1. Edit that, not this.
// clang-format off
// NOLINTBEGIN(readability-function-size)
#pragma once

#include "base/wide_math.h"
#include "physics/solid/hooke.h"
#include "physics/solid/hyperelastic.h"

ALWAYS_INLINE Law mooney_rivlin_law(Moduli moduli, Wide mean_stress, Wide a, Wide b, Wide j) {
    const double mu = moduli.mu, lambda = moduli.lambda, blend = moduli.blend;
    (void)a, (void)b, (void)j, (void)blend;
    Law law = {.uses = {true, true, true}, .couples = {{true, false, true}, {false, false, true}, {true, true, true}}};
    const Wide t0 = j*mean_stress;
    const Wide t1 = (j*j);
    const Wide t2 = wide(((1.0/2))*lambda + ((1.0/3))*mu);
    const Wide t3 = wide(1 - blend);
    const Wide t4 = 2*a;
    const Wide t5 = j + 1;
    const Wide t6 = wide_inverse_cbrt(t5);
    const Wide t7 = (t6*t6);
    const Wide t8 = t7*(t4 + 3);
    const Wide t9 = (t6*t6*t6*t6);
    const Wide t10 = 4*a;
    const Wide t11 = (a*a);
    const Wide t12 = t9*(-2*b + t10 + 2*t11 + 3);
    const Wide t13 = wide(((1.0/2))*mu);
    const Wide t14 = 3*j;
    const Wide t15 = wide(2*mu);
    const Wide t16 = mu*t7;
    const Wide t17 = blend*t9;
    const Wide t18 = mu*t17;
    const Wide t19 = 6*j*t18;
    const Wide t20 = t3*t7;
    const Wide t21 = t17*(t10 + 4);
    const Wide t22 = t14 + 3;
    const Wide t23 = (1/(t22));
    const Wide t24 = 4*t23;
    const Wide t25 = t13*(-t20*t24 - t21*t24);
    const Wide t26 = t18*t24;
    const Wide t27 = t3*t8;
    const Wide t28 = blend*t12;
    const Wide t29 = (1/(t22*t22));
    law.energy = t0 + t1*t2 + t13*(blend*(t12 - 3) + t3*(t8 - 3));
    law.pressure_part = -(1.0/3)*(2*a*blend*mu*t9 + 2*a*mu*t7 - a*t19 - 4*b*t18 + 3*blend*j*mu*t7 + 4*blend*mu*t11*t9 - blend*t16*t4 - j*t15 - 3*lambda*t1 - lambda*t14 - 3*mean_stress - 3*t0 - t1*t15 - t14*t16 - t19)/t5;
    law.first[0] = t13*(2*t20 + t21);
    law.second[0][0] = t15*t17;
    law.second[0][1] = wide(0);
    law.second[0][2] = t25;
    law.first[1] = -t18;
    law.second[1][0] = wide(0);
    law.second[1][1] = wide(0);
    law.second[1][2] = t26;
    law.first[2] = 2*j*t2 + mean_stress + t13*(-2*t23*t27 - t24*t28);
    law.second[2][0] = t25;
    law.second[2][1] = t26;
    law.second[2][2] = lambda + ((2.0/3))*mu + t13*(10*t27*t29 + 28*t28*t29);
    return law;
}

void mooney_rivlin_law_sum(const Groups *groups);

// NOLINTEND(readability-function-size)
