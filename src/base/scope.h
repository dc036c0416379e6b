// Ownership. A scope owns memory and other resources, and releases them when it closes. Scopes form
// a tree, so that a failure (base/diagnostics.h) may leave a function at any line and leak nothing.
// A function that takes a scope puts its result there. Only the main thread may use a scope.
#pragma once

#include "base/index.h"

#include <stddef.h>

typedef struct Scope Scope;
typedef struct Diagnostics Diagnostics;

// The root of a tree that reports to `diagnostics`, which must outlive it. NULL without memory.
Scope *scope_root(Diagnostics *diagnostics);
Scope *scope_open(Scope *parent);
// Releases everything in the scope and in the scopes below it, the newest first.
void scope_close(Scope *scope);
Diagnostics *scope_diagnostics(const Scope *scope);

// Has release(resource) called when the scope closes.
void scope_defer(Scope *scope, void (*release)(void *), void *resource);

// Zeroed memory, aligned to a cache line. Never NULL, even for no items.
void *scope_allocate(Scope *scope, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(scope, Type, count) ((Type *)scope_allocate(scope, (size_t)(count), sizeof(Type)))

// The same without zeroing, for a large array that is filled at once.
void *scope_allocate_raw(Scope *scope, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW_RAW(scope, Type, count)                                                                \
    ((Type *)scope_allocate_raw(scope, (size_t)(count), sizeof(Type)))

void *scope_copy(Scope *scope, const void *items, size_t count, size_t size);
#define COPY(scope, items, count) scope_copy(scope, items, (size_t)(count), sizeof *(items))

char *scope_format(Scope *scope, const char *format, ...) __attribute__((format(printf, 2, 3)));

// An array that grows. It starts as {0}, and every APPEND to it names the same scope.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        Index count, capacity;                                                                     \
    }

// Adds a zeroed item and gives its address, which holds until the next APPEND.
#define APPEND(scope, list)                                                                        \
    ((list).items = scope_make_room(scope, (list).items, (list).count, &(list).capacity,           \
                                    sizeof((list).items[0])), /* NOLINT(bugprone-sizeof-*) */      \
     &(list).items[(list).count++])

void *scope_make_room(Scope *scope, void *items, Index count, Index *capacity, size_t size)
    __attribute__((returns_nonnull));
