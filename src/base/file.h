// Reading the user's files, and making folders.
#pragma once

#include "base/diagnostics.h"

// `size` bytes, followed by a NUL.
typedef struct {
    const char *data;
    size_t size;
} Bytes;

// A file that is missing, unreadable, not a regular file or larger than `limit` bytes is bad input
// at `mention`, the place that named it.
Bytes read_file(Scope *scope, const char *path, size_t limit, Place mention);

bool is_folder(const char *path);

// Makes a folder with its parents. Gives NULL, or the one that could not be made, with `errno` set.
const char *first_unmade_folder(Scope *scope, const char *path);
