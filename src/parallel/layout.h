// The numbering of a rank's nodes. A node is a block of three unknowns.
//
// The nodes that the rank owns come first, set by set and along a space-filling curve within
// each. The ghosts follow, rising by their row in the global matrix.
#pragma once

#include "base/vec3.h"
#include "parallel/halo.h"
#include "parallel/piece.h"

// Things that each become a node, such as the vertices of a piece.
typedef struct {
    Index count;
    GlobalId total; // on all ranks
    const Vec3 *points;
    const GlobalId *id;
    const int *owner;
    const GlobalId *order; // if there are no `points`, it takes the place of the curve
} NodeSet;

// Those of segments go in the order of the cells, and so along their strands.
NodeSet piece_vertices(Scope *scope, const Piece *piece);

typedef struct {
    Scope *scope;
    Index owned, count;
    Index *first_of_set; // set s owns the nodes from first_of_set[s] up to the next set's
    Index **node_of;     // each item of each set
    PetscInt *row;       // of each node, in blocks; for the matrix, which checks that they fit
    GlobalId total;
    Halo halo; // of the ghosts
} Layout;

// Both collective.
const Layout *layout_create(Scope *scope, const Team *team, const NodeSet *sets, int set_count);
// Gives the ghosts their owners' values.
void layout_share(const Layout *layout, Vec3 *values);
