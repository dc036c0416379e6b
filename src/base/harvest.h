// A parallel loop whose results cannot be counted beforehand.
#pragma once

#include "base/scope.h"

#include <stdbool.h>

typedef struct Basket Basket;

// Room for one more item, not zeroed. Its address holds until the next call.
void *basket_add(Basket *basket);
// How many it holds, and the address of one.
Index basket_count(const Basket *basket);
void *basket_item(const Basket *basket, Index k);

typedef struct {
    void *items;
    Index count;
    bool overflowed; // and then there are no items
} Harvest;

// Calls gather(context, i, basket) for each i below `count`. The items, of `size` bytes, come in
// the order of i whatever the threads. It gives up soon after there are more than `limit`.
Harvest parallel_harvest(Scope *scope, int threads, Index count, size_t size, Index limit,
                         void (*gather)(const void *context, Index i, Basket *basket),
                         const void *context);
