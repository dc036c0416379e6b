// Viscoelasticity at finite strain, by a Prony series, for any solid.
//
// T is the second Piola stress of the material's part for its shape: that with the bulk modulus 0.
// Each term of the series has a stress Hᵢ that trails T, dHᵢ/dt = (T − Hᵢ)/τᵢ, and the whole stress
// is the elastic one less Σ gᵢ Hᵢ (after Simo 1987). So under a fixed strain of any size, the
// stress is that of the same material with its bulk modulus, and with its shear modulus times
// 1 − Σ gᵢ (1 − exp(−t/τᵢ)).
#pragma once

#include "physics/kernel.h"

// Wraps the elastic kernel of a linear tet. Both arguments must stay where they are.
Kernel relaxing_kernel(const Kernel *elastic, const Prony *prony);
