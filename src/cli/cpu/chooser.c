// The `pliant` of a portable build: it becomes the fastest of the programs in libexec/ that this
// CPU can run. Each is whole, since kernels pass vectors to each other in the registers of their
// instruction set. The process stays the same, so launchers and signals find it.
#include "cli/cpu/features.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *features[16]; // up to a NULL
} Variant;

// From cmake/cpu.cmake, the fastest first. The last needs nothing.
static const Variant VARIANTS[] = {
#include <cpu_variants.inc>
};

// From the folder of this program: in a build, and once installed.
static const char *const HOMES[] = {"libexec", INSTALLED_VARIANTS, NULL};

static bool can_run(const Variant *variant) {
    for (const char *const *feature = variant->features; *feature; feature++)
        if (!cpu_has(*feature))
            return false;
    return true;
}

int main(int count, char **words) {
    (void)count;
    const Variant *variant = VARIANTS;
    while (!can_run(variant))
        variant++;
    char folder[PATH_MAX], path[2 * PATH_MAX] = "/proc/self/exe";
    if (realpath(path, folder)) {
        *strrchr(folder, '/') = '\0';
        errno = ENOENT;
        for (const char *const *home = HOMES; *home && errno == ENOENT; home++) {
            snprintf(path, sizeof path, "%s/%s/%s/pliant", folder, *home, variant->name);
            execv(path, words);
        }
    }
    fprintf(stderr, "error: cannot start %s: %s; move `pliant` only together with libexec/\n", path,
            strerror(errno));
    return EXIT_FAILURE;
}
