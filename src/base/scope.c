#include "base/scope.h"

#include "base/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#endif

enum { CACHE_LINE = 64 };

// The header in front of every allocation: a link in its scope's ring.
typedef struct Block {
    struct Block *older, *newer;
    void *allocation;
    void (*release)(void *);
    void *resource;
} Block;

struct Scope {
    Block ring;
    Diagnostics *diagnostics;
    bool is_root;
};

static Block *block_of(void *memory) {
    return (Block *)memory - 1;
}

static void free_block(Block *block) {
    if (block->release)
        block->release(block->resource);
    block->older->newer = block->newer;
    block->newer->older = block->older;
    free(block->allocation);
}

static void release_contents(void *resource) {
    Scope *scope = resource;
    for (Block *block = scope->ring.older, *older; block != &scope->ring; block = older) {
        older = block->older;
        free_block(block);
    }
}

static Scope *start_empty(Scope *scope, Diagnostics *diagnostics) {
    scope->ring.older = scope->ring.newer = &scope->ring;
    scope->diagnostics = diagnostics;
    return scope;
}

Scope *scope_root(Diagnostics *diagnostics) {
    Scope *scope = calloc(1, sizeof *scope);
    if (!scope)
        return NULL;
    scope->is_root = true;
    return start_empty(scope, diagnostics);
}

Scope *scope_open(Scope *parent) {
    Scope *scope = NEW(parent, Scope, 1);
    block_of(scope)->release = release_contents;
    block_of(scope)->resource = scope;
    return start_empty(scope, parent->diagnostics);
}

void scope_close(Scope *scope) {
    if (scope->is_root) {
        release_contents(scope);
        free(scope);
    } else {
        free_block(block_of(scope));
    }
}

Diagnostics *scope_diagnostics(const Scope *scope) {
    return scope->diagnostics;
}

void scope_defer(Scope *scope, void (*release)(void *), void *resource) {
    Block *block = block_of(scope_allocate(scope, 0, 1));
    block->release = release;
    block->resource = resource;
}

static void *allocate(Scope *scope, size_t count, size_t size, bool is_zeroed) {
    const size_t overhead = sizeof(Block) + CACHE_LINE;
    char *allocation = NULL;
    if (count <= (PTRDIFF_MAX - overhead) / size)
        allocation =
            is_zeroed ? calloc(1, overhead + count * size) : malloc(overhead + count * size);
    if (!allocation)
        fail_system(scope, "out of memory: %.0f MB more were needed; use more nodes",
                    (double)count * (double)size / 1e6);

    char *memory = allocation + overhead - (uintptr_t)(allocation + overhead) % CACHE_LINE;
    // The slack of the alignment would hide a short overrun.
    ASAN_POISON_MEMORY_REGION(memory + count * size, (size_t)(allocation + overhead - memory));
    Block *block = block_of(memory);
    *block = (Block){.older = scope->ring.older, .newer = &scope->ring, .allocation = allocation};
    block->older->newer = block->newer->older = block;
    return memory;
}

void *scope_allocate(Scope *scope, size_t count, size_t size) {
    return allocate(scope, count, size, true);
}

void *scope_allocate_raw(Scope *scope, size_t count, size_t size) {
    return allocate(scope, count, size, false);
}

void *scope_copy(Scope *scope, const void *items, size_t count, size_t size) {
    void *copy = scope_allocate_raw(scope, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *scope_format(Scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = NEW(scope, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *scope_make_room(Scope *scope, void *items, Index count, Index *capacity, size_t size) {
    if (count < *capacity) {
        memset((char *)items + (size_t)count * size, 0, size);
        return items;
    }
    if (count > INT32_MAX / 2)
        fail_system(scope, "a list outgrew %d items; use more ranks", count);
    *capacity = count < 8 ? 16 : 2 * count;
    void *grown = scope_allocate(scope, (size_t)*capacity, size);
    if (items) {
        memcpy(grown, items, (size_t)count * size);
        free_block(block_of(items));
    }
    return grown;
}
