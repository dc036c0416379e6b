// Counts and points, as messages put them.
#pragma once

#include "base/scope.h"
#include "base/vec3.h"

// "1 tet", "2 tets".
const char *count_of(Scope *scope, Index count, const char *noun);
// "(1, 0, 0.5)"
const char *point_text(Scope *scope, Vec3 point);
