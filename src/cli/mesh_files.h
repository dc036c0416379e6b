// What the commands that work on one mesh file share.
#pragma once

#include "cli/arguments.h"

// Refuses an output that is the input, or that cannot be written.
void check_mesh_output(Scope *scope, const Arguments *arguments);
