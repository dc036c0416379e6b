// The scene's keys as a JSON Schema, for editors.
#pragma once

#include "base/scope.h"

#include <stdio.h>

// Writes a schema of draft 7, made from the table of keys and the table of materials. It refuses
// no scene that Pliant takes, but knows nothing of names, meshes or the values of expressions.
void scene_print_schema(Scope *scope, FILE *stream);
