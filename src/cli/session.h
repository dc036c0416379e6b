// The library, as the commands use it.
#pragma once

#include "cli/arguments.h"
#include "pliant.h"

// The scope destroys the result. The second loads the scene that the arguments name.
Pliant *open_library(Scope *scope, PliantObserver observer);
Pliant *open_scene(Scope *scope, const Arguments *arguments, PliantObserver observer);

// Turns a status from the library into a failure.
void require(Scope *scope, const Pliant *pliant, PliantStatus status);

// In the working directory: the scene's stem, the `ending`, and .out.
const char *default_folder(Scope *scope, const char *scene, const char *ending);

void warn_of_unused_options(void);
