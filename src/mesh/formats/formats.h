// Mesh files. The extension, in either case, chooses the reader.
#pragma once

#include "base/file.h"
#include "mesh/mesh.h"

#include <stdio.h>

#define LIMIT_MESH_BYTES ((size_t)16 << 30)

// The mesh as stored, but for polygons, which become triangles. It has at least one cell, and its
// groups' names are valid UTF-8. `mention` is the place that named the file; a fault within the
// file is reported at its own line.
Mesh mesh_read(Scope *scope, const char *path, Place mention);

// The same for a file that is already in memory.
Mesh mesh_parse(Scope *scope, const char *path, Bytes bytes);

// Writes all that the format can hold of a mesh, and may spoil its arrays.
typedef void MeshWriter(Scope *scope, const Mesh *mesh, FILE *out);

// For the path's extension. One that has none is bad input.
MeshWriter *mesh_writer(Scope *scope, const char *path);
