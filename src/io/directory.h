// Folders and the names in them. Nothing here is collective.
#pragma once

#include "base/file.h"

typedef LIST(const char *) Names;

static inline const char *path_in(Scope *scope, const char *folder, const char *name) {
    return scope_format(scope, "%s/%s", folder, name);
}

bool file_exists(const char *path);
// False unless both exist.
bool is_same_file(const char *first, const char *second);

// Those that match a shell's pattern, in no order. A folder that does not exist has none.
Names list_folder(Scope *scope, const char *folder, const char *pattern);

// With its parents. A path that cannot be a folder is bad input.
void make_folder(Scope *scope, const char *path);

// A file that could not be made there is bad input.
void require_writable(Scope *scope, const char *path);

// It need not exist.
void remove_file(Scope *scope, const char *path);

// Puts the folder's new names on the disk, so that they outlast a crash of the machine.
void sync_folder(const char *folder);

// A series of files named NUMBER.h5, with at least six digits.
const char *numbered_file(Scope *scope, const char *folder, int64_t number);
// Their numbers, rising.
typedef LIST(int64_t) Numbers;
Numbers list_numbered(Scope *scope, const char *folder);
// Removes those from `first` on, and the drafts of any.
void remove_numbered(Scope *scope, const char *folder, int64_t first);
