#include "base/cache.h"

#include "base/file.h"
#include "base/noise.h"
#include "base/timer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// As the XDG Base Directory Specification has it, which ignores a relative path.
const char *cache_folder(Scope *scope, const char *kind) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return cache && *cache == '/' ? scope_format(scope, "%s/pliant/%s", cache, kind)
           : home && *home        ? scope_format(scope, "%s/.cache/pliant/%s", home, kind)
                                  : NULL;
}

bool cache_prepare(Scope *scope, const char *folder) {
    return !first_unmade_folder(scope, folder) && access(folder, W_OK) == 0;
}

uint64_t cache_job(void) {
    return hash_bytes((uint64_t)getpid(), &(double){wall_time()}, sizeof(double));
}

const char *cache_draft(Scope *scope, const char *path, uint64_t job) {
    return scope_format(scope, "%s.%" PRIx64, path, job);
}

bool cache_publish(const char *draft, const char *path) {
    if (rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}
