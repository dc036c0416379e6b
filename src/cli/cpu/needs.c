// Compiled as the program is, and so data only.
#include "cli/cpu/features.h"

// A macro of the compiler's stands for 1, or else for its own, longer name.
#define SPELLING(text) #text
#define NEED(name, macro) {name, sizeof SPELLING(macro) == sizeof "1"},

const Need program_needs[] = {CPU_FEATURES(NEED){0}};
