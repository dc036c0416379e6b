// Commands that one process carries out, with or without MPI.
#pragma once

#include "cli/arguments.h"

// Collective, if MPI has started. Rank 0 works, and all ranks fail if it meets bad input.
void run_on_first_rank(Scope *scope, const Command *command, const Arguments *arguments);
