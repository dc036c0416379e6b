// The files that a name with a `*` stands for.
#pragma once

#include "io/directory.h"
#include "mesh/source.h"

// Not collective. In the order of their numbers, of which none may be missing. At least one.
Names list_sequence(Scope *scope, const FilmSource *source);
