// The surface of any mesh, however untidy, for what only has to be collided with.
#pragma once

#include "geometry/triangles.h"
#include "mesh/mesh.h"

// Leaves the skin of the tets and the triangles that are no part of them; with a `group`, the skin
// of its tets, or else its triangles. A face of the skin is in the groups of its tet. No triangle
// has a corner twice, or the corners of another, but it may be flat. The input id of a vertex
// becomes the index that it had. A mesh with no surface is bad input at `mention`.
void mesh_reduce_to_surface(Scope *scope, Mesh *mesh, const char *group, Place mention);

// Joins the vertices on the rim of such a surface that lie in one place, as along the seams of a
// texture.
void surface_close_seams(Scope *scope, Mesh *mesh);
// The same within a millionth of its size, as where a CAD program has rounded two faces apart.
void surface_close_cracks(Scope *scope, Mesh *mesh);

static inline Triangles mesh_triangles(const Mesh *mesh) {
    return (Triangles){mesh->vertex_count, mesh->cells[TRIANGLES].count, mesh->points,
                       mesh->cells[TRIANGLES].corners};
}

static inline Mesh mesh_of_triangles(const Triangles *surface) {
    return (Mesh){.vertex_count = surface->point_count,
                  .points = surface->points,
                  .cells[TRIANGLES] = {surface->count, surface->corners}};
}
