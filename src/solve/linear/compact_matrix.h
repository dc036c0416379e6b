// A copy of the block matrix that is made for products: in floats, and with one block of each
// symmetric pair. So it has about a quarter of the bytes.
//
// A row is taken as S xᵢ + Σ Aᵢⱼ (xⱼ − xᵢ), with the row's sum S formed in doubles. Then rounding
// cannot make a translation cost energy, and hardly touches the smooth motions that cost least.
//
// Nodes are numbered aggregate by aggregate, as *places*, and aggregates are grouped in *chunks*.
// A pair within a chunk is stored once and adds to both rows. Any other is stored in both rows, so
// threads that take whole chunks never write to the same place.
#pragma once

#include "base/float3.h"
#include "solve/linear/aggregates.h"

typedef struct CompactMatrix CompactMatrix;

// Chunk c has the aggregates from cuts[c] up to cuts[c + 1].
typedef struct {
    Index count, *cuts;
} Chunks;

// The place of a node is its index among the aggregates' members.
CompactMatrix *compact_create(Scope *scope, const BlockMatrix *matrix,
                              const Aggregates *aggregates);
Chunks compact_chunks(const CompactMatrix *self);

// Collective. Copies the matrix as it is now, times `factor`. Gives the vector that products take,
// which has room for other ranks' places after the rank's own.
Float3 *compact_update(CompactMatrix *self, double factor);

// Collective, and fit for a callback. Adds A x to y, which must be zero, and gives this rank's
// share of x·A x.
PetscErrorCode compact_multiply(CompactMatrix *self, Float3 *y, double *curvature);
