#include "meshing/ring.h"

// Steps across the face opposite `behind`, to the next tet that has `ahead`. Gives what is across.
static Index turn(const Tets *tets, Index *t, Index *behind, Index *ahead) {
    const Tet *tet = &tets->cells.items[*t];
    const Index across = tet->across[corner_place(tet, *behind)];
    if (across >= 0) {
        *t = across / 4;
        *behind = *ahead;
        *ahead = tets->cells.items[*t].corners[across % 4];
    }
    return across;
}

Ring ring_round_edge(const Tets *tets, Index t, int edge) {
    const Index *corners = tets->cells.items[t].corners, first = t;
    const int *order = EDGE_CORNERS[edge];
    Ring ring = {corners[order[0]], corners[order[1]], .patch = NONE};
    Index near = corners[order[2]], far = corners[order[3]], across;
    do
        across = turn(tets, &t, &far, &near);
    while (across >= 0 && t != first);
    if (across < 0)
        ring.patch = ~across;
    do {
        if (ring.count == LARGEST_RING)
            return (Ring){.patch = NONE};
        ring.tets[ring.count] = t;
        ring.rim[ring.count++] = near;
        ring.rim[ring.count] = far;
    } while (turn(tets, &t, &near, &far) >= 0 && t != ring.tets[0]);
    ring.rim_count = ring.count + (ring.patch != NONE);
    return ring;
}

void cavity_of_ring(Tets *tets, const Ring *ring) {
    tets_begin(tets);
    for (int k = 0; k < ring->count; k++)
        cavity_add(tets, ring->tets[k]);
}

bool ring_is_on_curve(const Tets *tets, const Skin *skin, const Ring *ring) {
    const TetVertex *a = &tets->vertices.items[ring->a], *b = &tets->vertices.items[ring->b];
    if (a->standing < ON_CURVE || b->standing < ON_CURVE)
        return false;
    const Index side = skin_find_side(skin, a->origin, b->origin);
    return side != NONE && is_on_curve(skin, side);
}
