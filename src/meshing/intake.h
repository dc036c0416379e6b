// From a mesh as it was read to a surface that has an inside.
#pragma once

#include "mesh/mesh.h"
#include "meshing/skin.h"

// It faces away from the matter, and has no flat triangle that an edit could remove. The patch of a
// side is, for now, the number of its triangle in `input`, which is reduced to its surface. Holes,
// crossings and places where the surface branches are bad input at `place`.
Skin skin_of_input(Scope *scope, Mesh *input, Place place);
