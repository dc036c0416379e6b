// Rows in the order of their global ids. Each rank keeps one contiguous slab of them, whatever the
// partition: that is how files are written, and how one rank finds what another owns.
#pragma once

#include "base/buckets.h"
#include "parallel/team.h"

// Rows travel in rounds, one stretch of every slab at a time, so that the buffers stay in the
// cache. Both lists have a bucket for each round and, within that, for each rank at the other end.
typedef struct {
    Scope *scope;
    Team team;
    GlobalId total, first; // this rank's slab is `count` rows from `first`
    Index count, own_count;
    int rounds;
    Buckets own;    // the rank's own rows
    Buckets places; // in the round's stretch of this rank's slab
} Slab;

// All but the second are collective. `ids` are those of the rank's own rows, below `total`.
Slab slab_create(Scope *scope, const Team *team, GlobalId total, const GlobalId *ids, Index count);
// The same slab, for arrays that have own row k at picks[k].
Slab slab_picking(Scope *scope, const Slab *slab, const Index *picks);

// For rows that rank 0 has all of, in order. The others give a `count` of 0.
Slab slab_of_first_rank(Scope *scope, const Team *team, Index count);

// Copies own rows to the slabs, and back.
void slab_collect(const Slab *slab, size_t row_size, const void *own, void *ordered);
void slab_fetch(const Slab *slab, size_t row_size, const void *ordered, void *own);

// `count` rows from the global id `first`.
typedef struct {
    GlobalId first;
    Index count;
    const void *rows;
} Stretch;

// Collects without room for the whole slab, of which every row must be some rank's own. All ranks
// call take() equally often, some with no rows.
void slab_stream(const Slab *slab, size_t row_size, const void *own,
                 void (*take)(void *context, Stretch stretch), void *context);

// Replaces each own row's number with the sum of those of all lower rows, and gives the total; all
// modulo 2⁶⁴. Ranks that have the same row agree on its number.
uint64_t slab_sum_lower(const Slab *slab, uint64_t *numbers);
