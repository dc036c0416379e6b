#include "base/harvest.h"

#include "base/diagnostics.h"
#include "base/loop.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BASKETS = 64, FIRST_CAPACITY = 64 };

// Threads may not use a scope, so a basket grows by realloc.
struct Basket {
    _Alignas(64) char *items;
    size_t size;
    Index count, capacity;
    bool lacks_memory;
};

typedef struct {
    Index count, basket_count, limit;
    void (*gather)(const void *, Index, Basket *);
    const void *context;
    Basket *baskets;
    atomic_llong *total;
} Picking;

void *basket_item(const Basket *basket, Index k) {
    return basket->items + basket->size * (size_t)k;
}

void *basket_add(Basket *basket) {
    if (basket->count == basket->capacity) {
        char *grown = basket->capacity > INT32_MAX / 2
                          ? NULL
                          : realloc(basket->items, 2 * basket->size * (size_t)basket->capacity);
        basket->lacks_memory |= !grown;
        if (!grown)
            return basket_item(basket, basket->count - 1);
        basket->items = grown;
        basket->capacity *= 2;
    }
    return basket_item(basket, basket->count++);
}

Index basket_count(const Basket *basket) {
    return basket->count;
}

static void fill_basket(const void *context, Index b) {
    const Picking *picking = context;
    Basket *basket = &picking->baskets[b];
    const Index end = (Index)((int64_t)picking->count * (b + 1) / picking->basket_count);
    Index counted = 0;
    for (Index i = (Index)((int64_t)picking->count * b / picking->basket_count); i < end; i++) {
        picking->gather(picking->context, i, basket);
        if (basket->count - counted < 1024 && i + 1 < end)
            continue;
        const Index more = basket->count - counted;
        if (atomic_fetch_add(picking->total, more) + more > picking->limit)
            return;
        counted = basket->count;
    }
}

static void empty_basket(void *basket) {
    free(((Basket *)basket)->items);
}

Harvest parallel_harvest(Scope *scope, int threads, Index count, size_t size, Index limit,
                         void (*gather)(const void *context, Index i, Basket *basket),
                         const void *context) {
    Scope *scratch = scope_open(scope);
    const Index baskets = threads == 1 || count < MOST_BASKETS ? 1 : MOST_BASKETS;
    atomic_llong total = 0;
    const Picking picking = {count, baskets, limit, gather, context, NEW(scratch, Basket, baskets),
                             &total};
    bool lacks_memory = false;
    for (Basket *basket = picking.baskets; basket < picking.baskets + baskets; basket++) {
        *basket = (Basket){malloc(FIRST_CAPACITY * size), size, 0, FIRST_CAPACITY};
        scope_defer(scratch, empty_basket, basket);
        lacks_memory |= !basket->items;
    }
    if (!lacks_memory)
        parallel_uneven_tasks(threads, baskets, fill_basket, &picking);

    Harvest harvest = {.overflowed = atomic_load(&total) > limit};
    if (baskets == 1 && !harvest.overflowed && !lacks_memory && !picking.baskets->lacks_memory) {
        harvest = (Harvest){picking.baskets->items, picking.baskets->count};
        scope_defer(scope, free, harvest.items);
        picking.baskets->items = NULL;
        scope_close(scratch);
        return harvest;
    }
    harvest.items =
        scope_allocate_raw(scope, harvest.overflowed ? 0 : (size_t)atomic_load(&total), size);
    for (const Basket *basket = picking.baskets; basket < picking.baskets + baskets; basket++) {
        if (lacks_memory || basket->lacks_memory)
            fail_system(scope, "out of memory for the results of a search; use more nodes");
        if (harvest.overflowed)
            break;
        memcpy((char *)harvest.items + size * (size_t)harvest.count, basket->items,
               size * (size_t)basket->count);
        harvest.count += basket->count;
    }
    scope_close(scratch);
    return harvest;
}
