// Preloaded into the program, this makes the file system misbehave as its environment says:
//
//   DISK_REFUSES_LOCKS     as Lustre without `flock`, or NFS without a lock server
//   DISK_IS_NFS=PATTERN    to statfs(), for the paths that match
//   DISK_FAULT=full|lost|kill, DISK_FILE=PATTERN, DISK_AFTER=N
//                          after N writes of a rank to files that match, the next ones find the
//                          disk full, or vanish unnoticed; or the rank dies half-way through one
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

int flock(int descriptor, int operation) {
    if (!getenv("DISK_REFUSES_LOCKS"))
        return (int)syscall(SYS_flock, descriptor, operation);
    errno = ENOLCK;
    return -1;
}

int fcntl(int descriptor, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (!getenv("DISK_REFUSES_LOCKS") || (command != F_SETLK && command != F_SETLKW))
        return (int)syscall(SYS_fcntl, descriptor, command, argument);
    errno = ENOLCK;
    return -1;
}

int statfs(const char *path, struct statfs *system) {
    const int result = (int)syscall(SYS_statfs, path, system);
    if (getenv("DISK_IS_NFS") && fnmatch(getenv("DISK_IS_NFS"), path, 0) == 0)
        system->f_type = NFS_SUPER_MAGIC;
    return result;
}

static bool is_faulty(int descriptor) {
    static long writes;
    const char *pattern = getenv("DISK_FILE"), *after = getenv("DISK_AFTER");
    char link[64], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return pattern && after && readlink(link, path, sizeof path - 1) > 0 &&
           fnmatch(pattern, path, 0) == 0 && writes++ >= strtol(after, NULL, 10);
}

// Gives what the write is to return.
static ssize_t misbehave(int descriptor, const void *bytes, size_t size, off_t offset) {
    const char *fault = getenv("DISK_FAULT");
    if (fault && !strcmp(fault, "lost"))
        return (ssize_t)size;
    if (fault && !strcmp(fault, "kill")) {
        syscall(SYS_pwrite64, descriptor, bytes, size / 2, offset);
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return -1;
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    return is_faulty(descriptor) ? misbehave(descriptor, bytes, size, offset)
                                 : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off_t offset) {
    return pwrite(descriptor, bytes, size, offset);
}

ssize_t pwritev(int descriptor, const struct iovec *parts, int count, off_t offset) {
    return is_faulty(descriptor) ? misbehave(descriptor, parts->iov_base, parts->iov_len, offset)
                                 : syscall(SYS_pwritev, descriptor, parts, count, offset, 0);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
