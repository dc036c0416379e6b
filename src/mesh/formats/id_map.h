// From the ids that a file gives its items, however large or scattered, to their indices.
#pragma once

#include "base/scope.h"

#include <stdbool.h>

enum { NOT_FOUND = -1 };

// It starts as {0}, and every insertion names the same scope.
typedef struct {
    // Most files count up by ones. As long as the ids and the indices do, they need no slots.
    GlobalId first_id;
    Index first_index, run;
    struct IdSlot *slots;
    size_t count, capacity;
    Scope *storage;
} IdMap;

Index id_map_find(const IdMap *map, GlobalId id);
// False, and no change, if the id is already there.
bool id_map_insert(Scope *scope, IdMap *map, GlobalId id, Index index);
