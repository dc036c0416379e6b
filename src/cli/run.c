// pliant run
#include "base/timer.h"
#include "cli/console.h"
#include "cli/launcher.h"
#include "cli/scheduler.h"
#include "cli/session.h"
#include "run/start.h"

#include <math.h>

static void print_outcome(const PliantProgress *last, PliantStatus status, const char *folder) {
    if (status == PLIANT_STOPPED)
        printf("stopped at t = %g of %g; run again with --resume\n", last->time, last->end);
    else if (last->time > last->start)
        printf("finished: %lld step%s, %lld Newton and %lld Krylov iterations, %.3g s\n"
               "open %s/results.xdmf in ParaView\n",
               last->steps, last->steps == 1 ? "" : "s", last->newton, last->krylov, last->seconds,
               folder);
}

static void run(Scope *scope, const Arguments *arguments) {
    const double deadline =
        arguments->walltime ? deadline_of(scope, arguments->walltime) : INFINITY;
    PliantRunOptions options = {
        .folder =
            arguments->output ? arguments->output : default_folder(scope, arguments->file, ""),
        .overwrite = arguments->given & OPTION_OVERWRITE,
        .resume = arguments->given & OPTION_RESUME,
        .from = arguments->from,
        .stop = stop_flag(),
    };
    refuse_contradictions(scope, &options);
    Pliant *pliant = open_scene(scope, arguments,
                                console_start(arguments->given & OPTION_QUIET ? NULL : stdout));
    options.seconds = fmax(deadline - wall_time(), 1e-9);
    const PliantStatus status = pliant_run(pliant, &options);
    console_clear();
    if (status == PLIANT_OK && is_first_rank())
        warn_of_unused_options();
    if ((status == PLIANT_OK || status == PLIANT_STOPPED) && console_latest_progress())
        print_outcome(console_latest_progress(), status, options.folder);
    require(scope, pliant, status);
}

const Command run_command = {
    "run",
    "SCENE",
    OPTION_OUTPUT | OPTION_SET | OPTION_RESUME | OPTION_FROM | OPTION_WALLTIME | OPTION_OVERWRITE |
        OPTION_QUIET | OPTION_PETSC,
    "[-o DIR] [--set KEY=VALUE]... [--resume | --from CHECKPOINT] [--overwrite]\n"
    "                        [--walltime [D-]HH:MM:SS] [--quiet] [-- PETSC_OPTIONS...]",
    "Simulate a scene, and write its results for ParaView.",
    run};
