// The tets round an edge.
#pragma once

#include "meshing/tets.h"

enum { LARGEST_RING = 12 };

// The corners of each edge of a tet, and then the other two, in an order of positive volume.
static const int EDGE_CORNERS[6][4] = {{0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2},
                                       {1, 2, 0, 3}, {1, 3, 2, 0}, {2, 3, 0, 1}};

// Tet k has the corners a, b, rim[k] and the next of the rim.
typedef struct {
    Index a, b;
    int count, rim_count; // on the skin the rim is open, and has one more; both 0 if too many
    Index tets[LARGEST_RING], rim[LARGEST_RING + 1];
    Index patch; // NONE inside
} Ring;

Ring ring_round_edge(const Tets *tets, Index t, int edge);

// Begins an edit whose cavity is the ring.
void cavity_of_ring(Tets *tets, const Ring *ring);

// Whether the edge is one of a curve of the skin.
bool ring_is_on_curve(const Tets *tets, const Skin *skin, const Ring *ring);
