// Filled meshes, kept in the user's cache under a hash of the surface and the request.
#pragma once

#include "meshing/fill.h"

// The mesh of fill_surface() for the file at `path`, the same to the bit whether it is made or
// found. Its vertices and cells are numbered from 1. A note that starts with the body's name says
// which, and a fault of the cache is only a warning.
Mesh fill_or_reuse(Scope *scope, const char *path, const FillRequest *request, int threads,
                   const char *body_name, Place mention);
