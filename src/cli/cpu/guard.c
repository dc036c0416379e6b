// Ends the program on a CPU that cannot run it, with a message where there would be a SIGILL.
#include "cli/cpu/features.h"

#include <stdio.h>
#include <stdlib.h>

// Before main(), whose own code may be more than the CPU can run.
__attribute__((constructor)) static void refuse_lesser_cpu(void) {
    for (const Need *need = program_needs; need->name; need++)
        if (need->is_used && !cpu_has(need->name)) {
            fprintf(stderr,
                    "error: this build of Pliant needs a CPU with %s; build it on this machine, or "
                    "for any CPU with -DPLIANT_NATIVE=OFF\n",
                    need->name);
            _Exit(EXIT_FAILURE);
        }
}
