#include "io/directory.h"

#include "base/buckets.h"
#include "io/text_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// In fnmatch's extended form. A copy such as 000010-good.h5 is the user's, and does not match.
#define NUMBERED "[0-9][0-9][0-9][0-9][0-9]+([0-9]).h5"

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void close_directory(void *directory) {
    closedir(directory);
}

Names list_folder(Scope *scope, const char *folder, const char *pattern) {
    Names names = {0};
    DIR *directory = opendir(folder);
    if (!directory && errno != ENOENT && errno != ENOTDIR)
        fail_system(scope, "cannot read %s: %s", folder, strerror(errno));
    if (!directory)
        return names;
    Scope *listing = scope_open(scope);
    scope_defer(listing, close_directory, directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0)
            *APPEND(scope, names) = scope_format(scope, "%s", entry->d_name);
    scope_close(listing);
    return names;
}

void make_folder(Scope *scope, const char *path) {
    const char *unmade = first_unmade_folder(scope, path);
    if (!unmade)
        return;
    if (errno == ENOSPC || errno == EDQUOT)
        fail_system(scope, "cannot make %s: %s", unmade, strerror(errno));
    fail_input(scope, (Place){0}, "cannot make the folder %s: %s; choose another with -o", unmade,
               strerror(errno));
}

void require_writable(Scope *scope, const char *path) {
    if (is_folder(path) ||
        access(path_in(scope, dirname(scope_format(scope, "%s", path)), "."), W_OK) != 0)
        fail_input(scope, (Place){0}, "cannot write %s: %s", path,
                   strerror(is_folder(path) ? EISDIR : errno));
}

void remove_file(Scope *scope, const char *path) {
    if (unlink(path) != 0 && errno != ENOENT)
        fail_system(scope, "cannot remove %s: %s", path, strerror(errno));
}

// Some file systems cannot, and then there is no more to be done.
void sync_folder(const char *folder) {
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

const char *numbered_file(Scope *scope, const char *folder, int64_t number) {
    return scope_format(scope, "%s/%06lld.h5", folder, (long long)number);
}

Numbers list_numbered(Scope *scope, const char *folder) {
    const Names names = list_folder(scope, folder, NUMBERED);
    Numbers numbers = {0};
    for (Index n = 0; n < names.count; n++) {
        const int64_t number = strtoll(names.items[n], NULL, 10);
        if (!strcmp(numbered_file(scope, "", number) + 1, names.items[n]))
            *APPEND(scope, numbers) = number;
    }
    if (numbers.count > 0)
        qsort(numbers.items, (size_t)numbers.count, sizeof(int64_t), compare_ids);
    return numbers;
}

void remove_numbered(Scope *scope, const char *folder, int64_t first) {
    Scope *scratch = scope_open(scope);
    const Numbers numbers = list_numbered(scratch, folder);
    for (Index n = numbers.count - 1; n >= 0 && numbers.items[n] >= first; n--)
        remove_file(scratch, numbered_file(scratch, folder, numbers.items[n]));
    const Names drafts = list_folder(scratch, folder, NUMBERED DRAFT_SUFFIX "*"); // MPI adds some
    for (Index n = 0; n < drafts.count; n++)
        remove_file(scratch, path_in(scratch, folder, drafts.items[n]));
    scope_close(scratch);
}
