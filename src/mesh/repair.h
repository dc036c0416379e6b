// Makes the cells of a mesh fit to simulate. Each repair gets a note that starts with `body_name`.
#pragma once

#include "mesh/mesh.h"

// Merges duplicates, turns inverted tets round, and winds a surface consistently: outward where it
// is closed. Only its tets may be quadratic.
void mesh_repair(Scope *scope, Mesh *mesh, const char *body_name);

// A flat cell of the highest dimension is bad input at `mention`. The message ends with `cure`.
void mesh_refuse_flat_cells(Scope *scope, const Mesh *mesh, Place mention, const char *cure);
