// Files that only save work. Jobs may share them, and any may be deleted. Nothing here fails.
#pragma once

#include "base/scope.h"

#include <stdbool.h>

// The user's folder for one kind of them, or NULL if there is no such place.
const char *cache_folder(Scope *scope, const char *kind);

// Makes it if need be, and gives whether it can be written to.
bool cache_prepare(Scope *scope, const char *folder);

// Other jobs may be writing the same file, so each writes a draft of its own, which gets the file's
// name when it is whole.
uint64_t cache_job(void);
const char *cache_draft(Scope *scope, const char *path, uint64_t job);
// Removes the draft instead if it cannot.
bool cache_publish(const char *draft, const char *path);
