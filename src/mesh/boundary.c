#include "mesh/boundary.h"

#include "mesh/quadratic.h"

static void add_middles_of_face(const Mesh *mesh, Index tet, Index *face) {
    Index nodes[CURVED_TET_NODES];
    mesh_cell_nodes(mesh, TETS, tet, nodes);
    int corners[3] = {0};
    for (int k = 0; k < 3; k++)
        while (corners[k] < 3 && nodes[corners[k]] != face[k])
            corners[k]++;
    for (int e = 0; e < 3; e++)
        face[3 + e] = nodes[NODE_BETWEEN[corners[EDGE_ENDS[e][0]]][corners[EDGE_ENDS[e][1]]]];
}

Boundary mesh_boundary(Scope *scope, const Mesh *mesh, const Simplices *faces) {
    Index count = 0;
    for (Index f = 0; f < faces->count; f++)
        count += simplex_cell_count(faces, f) == 1;
    const int size = mesh_is_quadratic(mesh) ? CURVED_FACE_NODES : 3;
    Boundary boundary = {0, size, NEW(scope, Index, size * count), NEW(scope, Index, count)};
    for (Index f = 0; f < faces->count; f++) {
        if (simplex_cell_count(faces, f) != 1)
            continue;
        Index *face = boundary.vertices + size * boundary.count;
        const Index tet = boundary.tets[boundary.count++] = faces->cells[faces->first_cell[f]];
        for (int k = 0; k < 3; k++)
            face[k] = faces->corners[3 * f + k];
        if (size > 3)
            add_middles_of_face(mesh, tet, face);
    }
    return boundary;
}

Cells boundary_triangles(Scope *scope, const Boundary *boundary) {
    if (boundary->size == 3)
        return (Cells){boundary->count, boundary->vertices};
    const int parts = COUNT_OF(FLAT_FACES);
    const Cells triangles = {parts * boundary->count,
                             NEW(scope, Index, 3 * parts * boundary->count)};
    for (Index t = 0; t < triangles.count; t++)
        for (int k = 0; k < 3; k++)
            triangles.corners[3 * t + k] =
                boundary->vertices[boundary->size * (t / parts) + FLAT_FACES[t % parts][k]];
    return triangles;
}
