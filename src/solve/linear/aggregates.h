// Connected clumps of a rank's nodes, and the pattern of the matrix that couples them.
#pragma once

#include "base/buckets.h"
#include "solve/linear/rigid_motions.h"

typedef struct {
    Index count;
    PetscInt first_id, total; // ids run through all ranks
    Buckets members;          // the owned nodes of each aggregate
    Index *of_node;           // for the owned nodes
} Aggregates;

// Collective. Of about `size` vertices each, and connected without the links, so that each has
// just six rigid motions. Any other node joins its `anchor`.
Aggregates aggregates_create(Scope *scope, const Team *team, const BlockMatrix *matrix,
                             const Placement *placement, int size);

typedef struct {
    Pattern pattern;               // the rising ids of the aggregates that each is coupled to
    Index *own_place;              // of each aggregate in its own row
    Index *place_of[MATRIX_PARTS]; // for each block of the matrix, its place in a row
} Couplings;

// Collective. For the matrix as it is now.
Couplings find_couplings(Scope *scope, const BlockMatrix *matrix, const Aggregates *aggregates);
