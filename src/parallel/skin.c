#include "parallel/skin.h"

// The piece has both tets of any such face that has two.
Boundary piece_skin(Scope *scope, const Piece *piece, int rank) {
    Scope *scratch = scope_open(scope);
    const Simplices faces = mesh_simplices(scratch, &piece->mesh, TETS, TRIANGLES);
    Boundary skin = mesh_boundary(scope, &piece->mesh, &faces);
    scope_close(scratch);
    Index kept = 0;
    for (Index f = 0; f < skin.count; f++) {
        const Index *c = skin.vertices + skin.size * f;
        if (piece->owner[c[0]] != rank && piece->owner[c[1]] != rank && piece->owner[c[2]] != rank)
            continue;
        for (int k = 0; k < skin.size; k++)
            skin.vertices[skin.size * kept + k] = c[k];
        skin.tets[kept++] = skin.tets[f];
    }
    skin.count = kept;
    return skin;
}
