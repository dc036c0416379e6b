#include "io/folder_lock.h"

#include "base/noise.h"
#include "base/timer.h"
#include "io/directory.h"
#include "io/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SECONDS_BETWEEN_BEATS = 2, SECONDS_UNTIL_DEAD = 15 };
// Outlasts a race between two jobs, and the ranks that linger after their launcher was killed.
enum { SECONDS_OF_RETRYING = 3 };

// `place` stands for one folder, as seen from one boot of one machine or container.
typedef struct {
    unsigned long long place;
    long process;
    unsigned long long started; // in clock ticks since the boot, as process ids are used again
    char host[HOST_NAME_MAX + 1];
} Holder;

#define LOCK_PREFIX ".lock."

struct FolderLock {
    Scope *scope;
    const char *folder, *name, *path;
    Holder self;
    pthread_t heart;
    sem_t released;
};

// Empty if there is no such file.
static void read_first_line(const char *path, char *line, int size) {
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, size, file))
        *line = '\0';
    if (file)
        fclose(file);
}

// 0 if the process is gone or a zombie. In proc(5), the state is field 3 and the start field 22.
static unsigned long long start_of_process(long process) {
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    read_first_line(path, line, sizeof line);
    const char *field = strrchr(line, ')');
    if (!field || field[2] == 'Z')
        return 0;
    for (int n = 2; field && n < 22; n++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

// Another user's processes may be hidden, and a copy of the folder is nobody's.
static Holder identify_self(const char *folder) {
    Holder self = {getuid(), getpid(), start_of_process(getpid())};
    gethostname(self.host, sizeof self.host - 1);
    char boot[64];
    read_first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    for (const char *c = boot; *c; c++)
        self.place = scramble(self.place + (uint8_t)*c);
    for (const char *c = self.host; *c; c++)
        self.place = scramble(self.place + (uint8_t)*c);
    struct stat processes = {0}, directory = {0};
    stat("/proc/self/ns/pid", &processes);
    stat(folder, &directory);
    self.place = scramble(scramble(self.place + processes.st_ino) + directory.st_ino);
    return self;
}

static Holder holder_of(const char *name) {
    Holder holder = {0};
    char *rest;
    holder.place = strtoull(name + strlen(LOCK_PREFIX), &rest, 16);
    holder.process = strtol(rest + 1, &rest, 10);
    holder.started = strtoull(rest + 1, &rest, 10);
    snprintf(holder.host, sizeof holder.host, "%s", rest + 1);
    return holder;
}

// Opening a file makes NFS fetch its times anew. 0 if it is gone.
static time_t last_beat(const char *path) {
    struct stat found = {0};
    const int descriptor = open(path, O_RDONLY);
    if (descriptor >= 0) {
        fstat(descriptor, &found);
        close(descriptor);
    }
    return found.st_mtime;
}

static void pause_for(double seconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

static bool is_alive(const FolderLock *lock, const char *name) {
    const Holder holder = holder_of(name);
    if (holder.place == lock->self.place && lock->self.started)
        return start_of_process(holder.process) == holder.started;

    note(lock->scope, "waiting up to %d s to see whether the job on %s still writes to %s",
         SECONDS_UNTIL_DEAD, holder.host, lock->folder);
    const char *path = path_in(lock->scope, lock->folder, name);
    const time_t first = last_beat(path);
    time_t last = first;
    for (const double start = wall_time();
         last && last == first && wall_time() - start < SECONDS_UNTIL_DEAD; last = last_beat(path))
        pause_for(0.25);
    return last && last != first;
}

// The name of a living job's file, or NULL. The dead ones' files go.
static const char *find_rival(const FolderLock *lock) {
    const Names names =
        list_folder(lock->scope, lock->folder, LOCK_PREFIX "+([0-9a-f]).+([0-9]).+([0-9]).*");
    for (Index n = 0; n < names.count; n++) {
        if (!strcmp(names.items[n], lock->name))
            continue;
        if (is_alive(lock, names.items[n]))
            return names.items[n];
        remove_file(lock->scope, path_in(lock->scope, lock->folder, names.items[n]));
    }
    return NULL;
}

static void *beat(void *argument) {
    FolderLock *lock = argument;
    for (;;) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += SECONDS_BETWEEN_BEATS;
        if (sem_timedwait(&lock->released, &next) == 0)
            return NULL;
        utimensat(AT_FDCWD, lock->path, NULL, 0);
    }
}

static void release(void *argument) {
    FolderLock *lock = argument;
    sem_post(&lock->released);
    pthread_join(lock->heart, NULL);
    sem_destroy(&lock->released);
    unlink(lock->path);
}

// The name of the rival to which it had to yield, or NULL.
static const char *try_lock(FolderLock *lock) {
    const int descriptor = open(lock->path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (descriptor < 0 && errno == EEXIST) // this process has the folder twice
        return lock->name;
    if (descriptor < 0)
        fail_system(lock->scope, "cannot write to %s: %s", lock->folder, strerror(errno));
    close(descriptor);
    sem_init(&lock->released, false, 0);
    if (pthread_create(&lock->heart, NULL, beat, lock) != 0)
        fail_system(lock->scope, "cannot start the thread that keeps the lock on %s", lock->folder);
    Scope *holding = scope_open(lock->scope);
    scope_defer(holding, release, lock);
    const char *rival = find_rival(lock);
    if (rival)
        scope_close(holding);
    return rival;
}

FolderLock *lock_folder(Scope *scope, const char *folder) {
    FolderLock *lock = NEW(scope, FolderLock, 1);
    const Holder self = identify_self(folder);
    const char *name = scope_format(scope, LOCK_PREFIX "%016llx.%ld.%llu.%s", self.place,
                                    self.process, self.started, self.host);
    *lock = (FolderLock){scope, folder, name, path_in(scope, folder, name), self};
    const double start = wall_time();
    for (int tries = 0;; tries++) {
        const char *rival = try_lock(lock);
        if (!rival)
            return lock;
        const Holder holder = holder_of(rival);
        if (tries > 0 && wall_time() - start > SECONDS_OF_RETRYING)
            fail_input(scope, (Place){0},
                       "another job is writing to %s: process %ld on %s; wait for it to end, or "
                       "choose another folder with -o",
                       folder, holder.process, holder.host);
        pause_for(0.15 + 0.1 * noise((int)self.process, tries, (int64_t)(self.place >> 8), 0));
    }
}

void lock_confirm(const FolderLock *lock) {
    if (!file_exists(lock->path))
        fail_system(lock->scope,
                    "the lock %s is gone: the folder was moved or removed, or another job took it "
                    "while this one stood still",
                    lock->path);
}
