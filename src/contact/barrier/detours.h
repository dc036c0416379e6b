// The way that sweeps have cleared may bend. In a long step it can lead round something that stood
// in the straight way, which then has had no effect.
#pragma once

#include "contact/private.h"

// Collective. Sweeps the straight way once more, which may replace the points. Says whether a
// vertex has got far behind a triangle on it.
bool find_detour(Contact *contact);
