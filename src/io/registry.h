// The state that a checkpoint holds. Whatever must outlive a job registers its variables here,
// once, and knows nothing else of checkpoints.
//
// A name is a path in the file, and so part of its format. A variable that a checkpoint lacks keeps
// the value that it has: that is how a new one joins without making older checkpoints unreadable.
#pragma once

#include "io/records.h"

typedef struct Registry Registry;

Registry *registry_create(Scope *scope, const Team *team);

// This rank's own rows of a slab. Both must stay where they are.
void keep_rows(Registry *registry, const char *name, const Slab *slab, RowShape shape, void *rows);

// A set that changes in size, each record with the rank that owns row ids[0] of `owners`. Both must
// stay where they are.
void keep_records(Registry *registry, const char *name, const Slab *owners, Records *records);

// A number that is the same on all ranks.
void keep_number(Registry *registry, const char *name, NumberType type, void *number);
#define KEEP(registry, name, variable)                                                             \
    keep_number(registry, name,                                                                    \
                _Generic((variable), double                                                        \
                         : NUMBER_DOUBLE, int64_t                                                  \
                         : NUMBER_INT64, int                                                       \
                         : NUMBER_INT32, bool                                                      \
                         : NUMBER_BYTE),                                                           \
                &(variable))

// Those that are kept from here up to a call with NULL are written only while *is_used, which must
// be the same on all ranks. Reading a checkpoint sets it to whether that has any of them.
void keep_only_if(Registry *registry, bool *is_used);

// Both collective. If the file is damaged, all ranks fail with bad input and nothing has changed.
void registry_write(const Registry *registry, ParallelFile *file);
void registry_read(const Registry *registry, const StoredFile *file);
