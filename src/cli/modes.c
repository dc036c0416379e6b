// pliant modes
#include "cli/console.h"
#include "cli/launcher.h"
#include "cli/session.h"

#include <math.h>

static int read_count(Scope *scope, const char *text) {
    if (!text)
        fail_input(scope, (Place){0}, "`pliant modes` needs -n N, the number of modes");
    return whole_number(scope, "-n", text, 1, 1000 * 1000);
}

static void find(Scope *scope, const Arguments *arguments) {
    const bool quiet = arguments->given & OPTION_QUIET;
    const int count = read_count(scope, arguments->count);
    const PliantModeOptions options = {
        .folder = arguments->output ? arguments->output
                                    : default_folder(scope, arguments->file, "-modes"),
        .overwrite = arguments->given & OPTION_OVERWRITE,
        .count = count,
        .near = arguments->near ? number_up_to(scope, "--near", arguments->near, INFINITY) : 0,
        .frequencies = NEW(scope, double, count)};
    Pliant *pliant = open_library(scope, console_start(quiet ? NULL : stdout));
    require(scope, pliant,
            pliant_modes(pliant, arguments->file, arguments->overrides.items,
                         arguments->overrides.count, &options));
    if (!is_first_rank())
        return;
    warn_of_unused_options();
    if (quiet)
        return;
    puts("mode  frequency");
    for (int m = 0; m < count; m++)
        printf("%4d  %.7g\n", m + 1, options.frequencies[m]);
    printf("open %s/mode.1.xdmf in ParaView and press Play, or results.xdmf for all\n",
           options.folder);
}

const Command modes_command = {
    "modes",
    "SCENE",
    OPTION_COUNT | OPTION_NEAR | OPTION_MODES_OUTPUT | OPTION_SET | OPTION_OVERWRITE |
        OPTION_QUIET | OPTION_PETSC,
    "-n N [--near HZ] [-o DIR] [--set KEY=VALUE]... [--overwrite] [--quiet]\n"
    "                          [-- PETSC_OPTIONS...]",
    "Find a scene's natural frequencies, and write the shapes of their modes.",
    find};
