#include "mesh/formats/id_map.h"

typedef struct IdSlot {
    GlobalId id;
    Index index;
    bool taken;
} IdSlot;

enum { FIRST_CAPACITY = 64 };

// The id's slot, or the free one where it belongs: linear probing from a multiplicative hash.
static IdSlot *slot_of(const IdMap *map, GlobalId id) {
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t hash = (uint64_t)id * golden;
    hash = (hash ^ hash >> 32) * golden >> 32;
    for (;; hash++) {
        IdSlot *slot = &map->slots[hash & (map->capacity - 1)];
        if (!slot->taken || slot->id == id)
            return slot;
    }
}

static void grow(Scope *scope, IdMap *map) {
    const IdMap old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    map->storage = scope_open(scope);
    map->slots = NEW(map->storage, IdSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].taken)
            *slot_of(map, old.slots[i].id) = old.slots[i];
    if (old.storage)
        scope_close(old.storage);
}

static uint64_t place_in_run(const IdMap *map, GlobalId id) {
    return (uint64_t)id - (uint64_t)map->first_id;
}

Index id_map_find(const IdMap *map, GlobalId id) {
    if (place_in_run(map, id) < (uint64_t)map->run)
        return map->first_index + (Index)place_in_run(map, id);
    if (!map->slots)
        return NOT_FOUND;
    const IdSlot *slot = slot_of(map, id);
    return slot->taken ? slot->index : NOT_FOUND;
}

bool id_map_insert(Scope *scope, IdMap *map, GlobalId id, Index index) {
    if (map->count == 0)
        *map = (IdMap){id, index};
    if (place_in_run(map, id) < (uint64_t)map->run)
        return false;
    if (!map->slots && place_in_run(map, id) == (uint64_t)map->run &&
        (int64_t)index - map->first_index == map->run) {
        map->count = (size_t)++map->run;
        return true;
    }
    if (2 * (map->count - (size_t)map->run) >= map->capacity)
        grow(scope, map);
    IdSlot *slot = slot_of(map, id);
    if (slot->taken)
        return false;
    *slot = (IdSlot){id, index, true};
    map->count++;
    return true;
}
