#include "io/text_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void fail_to_write(const TextFile *file) {
    const char *cause = strerror(errno);
    unlink(draft_name(file->scope, file->path));
    fail_system(file->scope, "cannot write %s: %s", file->path, cause);
}

static void abandon(void *resource) {
    TextFile *file = resource;
    if (file->stream)
        fclose(file->stream);
}

// Messages name `path`.
static TextFile *open_as(Scope *scope, const char *path, const char *name, const char *mode) {
    scope = scope_open(scope);
    TextFile *file = NEW(scope, TextFile, 1);
    scope_defer(scope, abandon, file);
    *file = (TextFile){scope, path, fopen(name, mode)};
    if (!file->stream)
        fail_to_write(file);
    return file;
}

TextFile *text_open(Scope *scope, const char *path, const char *mode) {
    return open_as(scope, path, path, mode);
}

void text_flush(TextFile *file) {
    if (fflush(file->stream) != 0 || ferror(file->stream))
        fail_to_write(file);
}

void text_sync(TextFile *file) {
    text_flush(file);
    if (fsync(fileno(file->stream)) != 0)
        fail_to_write(file);
}

const char *draft_name(Scope *scope, const char *path) {
    return scope_format(scope, "%s" DRAFT_SUFFIX, path);
}

TextFile *text_draft(Scope *scope, const char *path) {
    return open_as(scope, path, draft_name(scope, path), "w");
}

void text_publish(TextFile *file) {
    text_sync(file);
    if (rename(draft_name(file->scope, file->path), file->path) != 0)
        fail_to_write(file);
    scope_close(file->scope);
}

void publish_draft(Scope *scope, const char *path) {
    text_publish(open_as(scope, path, draft_name(scope, path), "r+"));
}
