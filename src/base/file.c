#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void close_stream(void *stream) {
    fclose(stream);
}

Bytes read_file(Scope *scope, const char *path, size_t limit, Place mention) {
    struct stat status;
    if (stat(path, &status) != 0)
        fail_input(scope, mention, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        fail_input(scope, mention, "cannot read %s: it is not a regular file", path);
    const size_t size = (size_t)status.st_size;
    if (size > limit)
        fail_input(scope, mention, "%s has %zu bytes, past the limit of %zu", path, size, limit);

    char *data = NEW(scope, char, size + 1);
    Scope *reading = scope_open(scope);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail_input(scope, mention, "cannot read %s: %s", path, strerror(errno));
    scope_defer(reading, close_stream, stream);
    if (fread(data, 1, size, stream) != size)
        fail_system(scope, "cannot read %s: %s", path,
                    ferror(stream) ? strerror(errno) : "it shrank while being read");
    scope_close(reading);
    return (Bytes){data, size};
}

bool is_folder(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

const char *first_unmade_folder(Scope *scope, const char *path) {
    char *partial = scope_format(scope, "%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && (errno != EEXIST || !is_folder(partial)))
            return partial;
    }
    return NULL;
}
