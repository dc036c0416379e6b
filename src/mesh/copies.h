// Placing a mesh, once or several times.
#pragma once

#include "mesh/mesh.h"

// Where a copy has a point, and whether its cells must be rewound.
Vec3 copy_point(const Transform *shared, const Transform *own, Vec3 point);
bool copy_is_mirrored(const Transform *shared, const Transform *own);

// One new mesh of `count` copies of another, copy k moved by `shared` and then by own[k].
// Each repeats the input ids, uv and groups. A mirrored cell is rewound, so that a tet keeps the
// sign of its volume and a triangle's normal is mirrored with it. Too many cells, or a coordinate
// past the limit, is bad input at `mention`.
Mesh mesh_copies(Scope *scope, const Mesh *mesh, const Transform *shared, const Transform *own,
                 int count, Place mention);
