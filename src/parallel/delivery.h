// Messages between ranks that do not know beforehand who will write to them.
#pragma once

#include "base/buckets.h"
#include "parallel/team.h"

typedef struct {
    void *items;
    Index count;
} Delivery;

// Collective. Sends each of `count` items to its entry of `ranks`. They arrive by rising sender,
// and from one sender in the order given.
Delivery team_deliver(Scope *scope, const Team *team, const void *items, size_t size,
                      const int *ranks, Index count);

// Collective. The same, where each rank gets the items whose numbers are in its bucket.
Delivery team_deliver_chosen(Scope *scope, const Team *team, const void *items, size_t size,
                             Buckets by_rank);

// Collective. The items of all ranks, for all, by rising sender.
Delivery team_gather(Scope *scope, const Team *team, const void *items, size_t size, Index count);

// For other exchanges, and not collective. The caller frees the type.
MPI_Datatype item_type(size_t size);
// Where each sender's items start, and after the last their number.
int *starts_of(Scope *scope, const int *counts, int senders);
