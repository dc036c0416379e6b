// Replays the seeds of fuzzing, which must be accepted, and its findings, within time and memory.
#include "check.h"

#include "../fuzz/targets.h"

#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MOST_BYTES = 256 << 20, MOST_SECONDS = 1 };

#ifdef __SANITIZE_ADDRESS__
static const bool IS_SANITIZED = true;
#else
static const bool IS_SANITIZED = false;
#endif

// Beyond what the libraries have taken. The address sanitizer cannot work under a cap.
static void cap_memory(void) {
    FILE *sizes = fopen("/proc/self/statm", "r");
    char pages[32] = "";
    if (sizes && fgets(pages, sizeof pages, sizes) && !IS_SANITIZED) {
        const rlim_t cap = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + MOST_BYTES;
        setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap});
    }
    if (sizes)
        fclose(sizes);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

Bytes read_from_disk(Scope *scope, const char *path, size_t limit,
                     Place mention) __asm__("__real_read_file");

// The path is KIND/TARGET/NAME.
static void replay(Scope *scope, const char *path) {
    const char *folder = strchr(path, '/') + 1;
    const Target *target =
        target_named(scope_format(scope, "%.*s", (int)strcspn(folder, "/"), folder));
    fprintf(stderr, "%s\n", path);
    CHECK(target);
    const double start = cpu_seconds();
    const bool is_accepted =
        target && target_run(target, read_from_disk(scope, path, MOST_BYTES, (Place){0}));
    CHECK(is_accepted || strncmp(path, "seeds/", strlen("seeds/")) != 0);
    CHECK(cpu_seconds() - start < MOST_SECONDS * (IS_SANITIZED ? 10 : 1));
}

static void all(void *scope) {
    glob_t cases = {0};
    CHECK(chdir(CASES) == 0 && glob("*/*/*", 0, NULL, &cases) == 0);
    cap_memory();
    for (size_t c = 0; c < cases.gl_pathc; c++)
        replay(scope, cases.gl_pathv[c]);
    globfree(&cases);
}

int main(void) {
    return run_tests(all);
}
