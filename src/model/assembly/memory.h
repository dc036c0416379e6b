// For kernels whose cells remember something from one step to the next.
#pragma once

#include "model/model.h"

// Collective. So many zeros for each cell, which checkpoints hold as bodies/BODY/`name`.
CellRows cell_rows_create(Model *model, const Body *body, const char *name, int count);

// Collective. Gives the body such rows as its kernel's memory.
void memory_create(Model *model, Body *body, int count);

// Makes the assembly of a set a term that brings its memory up to date at the end of each step.
void memory_add_term(Model *model, CellSet set);
