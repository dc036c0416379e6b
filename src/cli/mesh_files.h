// What the commands that work on one mesh file share.
#pragma once

#include "cli/arguments.h"

// Collective, if MPI has started. Rank 0 works, and all ranks fail if it meets bad input.
void run_on_first_rank(Scope *scope, const Command *command, const Arguments *arguments);

// Refuses an output that is the input, or that cannot be written.
void check_mesh_output(Scope *scope, const Arguments *arguments);
