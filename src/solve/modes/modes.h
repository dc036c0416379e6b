// The modes of vibration: K φ = ω² M φ.
#pragma once

#include "solve/modes/eigensolver.h"

// Collective. The `count` lowest, or those whose ω is nearest to that of the Vibration's `target`,
// in rising order. There must be so many unknowns. An eigenvalue within round-off of 0 is 0. Shapes
// do not depend on the partition, even in sign or within a multiple eigenvalue that is found whole.
Modes find_modes(Scope *scope, const Vibration *vibration, int count);
