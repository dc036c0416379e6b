#include "parallel/skin.h"

#include "mesh/topology.h"

static void add_middles_of_face(const Piece *piece, Index tet, Index *face) {
    Index nodes[CURVED_TET_NODES];
    piece_cell_nodes(piece, tet, nodes);
    int corners[3] = {0};
    for (int k = 0; k < 3; k++)
        while (corners[k] < 3 && nodes[corners[k]] != face[k])
            corners[k]++;
    for (int e = 0; e < 3; e++)
        face[3 + e] = nodes[NODE_BETWEEN[corners[EDGE_ENDS[e][0]]][corners[EDGE_ENDS[e][1]]]];
}

// The piece has both tets of any such face that has two.
Skin piece_skin(Scope *scope, const Piece *piece, int rank) {
    Scope *scratch = scope_open(scope);
    const Simplices faces = mesh_simplices(scratch, &piece->mesh, TETS, TRIANGLES);
    LIST(Index) outer = {0};
    for (Index f = 0; f < faces.count; f++) {
        const Index *c = faces.corners + 3 * f;
        if (simplex_cell_count(&faces, f) == 1 &&
            (piece->owner[c[0]] == rank || piece->owner[c[1]] == rank ||
             piece->owner[c[2]] == rank))
            *APPEND(scratch, outer) = f;
    }
    const int size = piece_is_quadratic(piece) ? CURVED_FACE_NODES : 3;
    const Skin skin = {outer.count, size, NEW(scope, Index, size * outer.count),
                       NEW(scope, Index, outer.count)};
    for (Index k = 0; k < outer.count; k++) {
        Index *face = skin.vertices + size * k;
        skin.tets[k] = faces.cells[faces.first_cell[outer.items[k]]];
        for (int corner = 0; corner < 3; corner++)
            face[corner] = faces.corners[3 * outer.items[k] + corner];
        if (size > 3)
            add_middles_of_face(piece, skin.tets[k], face);
    }
    scope_close(scratch);
    return skin;
}

Cells skin_cells(Scope *scope, const Skin *skin) {
    if (skin->size == 3)
        return (Cells){skin->count, skin->vertices};
    const int parts = COUNT_OF(FLAT_FACES);
    const Cells triangles = {parts * skin->count, NEW(scope, Index, 3 * parts * skin->count)};
    for (Index t = 0; t < triangles.count; t++)
        for (int k = 0; k < 3; k++)
            triangles.corners[3 * t + k] =
                skin->vertices[skin->size * (t / parts) + FLAT_FACES[t % parts][k]];
    return triangles;
}
