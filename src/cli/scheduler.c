#include "cli/scheduler.h"

#include "base/spelling.h"
#include "base/timer.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double job_start;
static volatile sig_atomic_t stop_is_wanted;

static void want_stop(int number) {
    (void)number;
    stop_is_wanted = true;
}

void watch_scheduler(void) {
    job_start = wall_time();
    const struct sigaction always = {.sa_handler = want_stop, .sa_flags = SA_RESTART};
    const struct sigaction once = {.sa_handler = want_stop,
                                   .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    static const int warnings[] = {SIGUSR1, SIGUSR2, SIGTERM, SIGXCPU};
    for (int w = 0; w < COUNT_OF(warnings); w++)
        sigaction(warnings[w], &always, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) // as it is under nohup
        sigaction(SIGHUP, &always, NULL);
    sigaction(SIGINT, &once, NULL);
}

const volatile sig_atomic_t *stop_flag(void) {
    return &stop_is_wanted;
}

// 0 if the text is no time. Two fields are refused: they are minutes and seconds to Slurm, and
// hours and minutes to others.
static double parse_walltime(const char *text) {
    if (fnmatch("?(+([0-9])-)+([0-9]):?([0-5])[0-9]:?([0-5])[0-9]", text, FNM_EXTMATCH) != 0)
        return 0;
    static const double units[] = {24 * 3600, 3600, 60, 1};
    double seconds = 0;
    for (int field = strchr(text, '-') ? 0 : 1; field < COUNT_OF(units); field++) {
        seconds += units[field] * strtod(text, NULL);
        text += strcspn(text, "-:") + 1;
    }
    return seconds;
}

// The launcher needs time too: Open MPI's takes two seconds over a job whose exit code is not 0.
double deadline_of(Scope *scope, const char *walltime) {
    const double limit = strlen(walltime) < 20 ? parse_walltime(walltime) : 0;
    if (limit == 0)
        fail_input(scope, (Place){0},
                   "--walltime needs a time above zero as [D-]HH:MM:SS, such as 00:30:00 or "
                   "2-00:00:00, and not '%s'",
                   excerpt(scope, walltime));
    return job_start + limit - fmin(limit / 4, fmin(3 + limit / 100, 60));
}
