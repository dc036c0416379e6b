#include "cli/progress.h"

#include "base/timer.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

// mpirun gives its ranks a pseudo-terminal for their output and a pipe for their errors, wherever
// its own output goes. So under a launcher, the launcher's output decides.
static bool shows_on_terminal(void) {
    if (!isatty(STDOUT_FILENO) || isatty(STDERR_FILENO))
        return isatty(STDOUT_FILENO);
    char link[64], target[64] = {0};
    snprintf(link, sizeof link, "/proc/%ld/fd/1", (long)getppid());
    return readlink(link, target, sizeof target - 1) > 0 &&
           (!strncmp(target, "/dev/pts/", 9) || !strncmp(target, "/dev/tty", 8));
}

ProgressDisplay progress_start(void) {
    return (ProgressDisplay){.terminal = shows_on_terminal()};
}

void progress_clear(ProgressDisplay *display) {
    if (display->line_is_open)
        fputs("\r\033[K", stdout);
    fflush(stdout);
    display->line_is_open = false;
}

static void end_line(ProgressDisplay *display) {
    fputs(display->terminal ? "\033[K" : "\n", stdout);
    fflush(stdout);
    display->line_is_open = display->terminal;
}

// A log gets a line for each stage, and then one in five seconds.
void progress_show_stage(ProgressDisplay *display, const char *stage, double share) {
    const double now = wall_time();
    if (!strncmp(stage, display->stage, sizeof display->stage - 1) &&
        now - display->stage_shown_at < (display->terminal ? 0.1 : 5))
        return;
    snprintf(display->stage, sizeof display->stage, "%s", stage);
    display->stage_shown_at = now;
    printf("%s%s", display->terminal ? "\r" : "", stage);
    if (share > 0)
        printf(": %.0f %%", 100 * share);
    end_line(display);
}

// A log gets a line for each tenth of the run, and at least one a minute.
static bool is_due(const ProgressDisplay *display) {
    const PliantProgress *now = &display->latest, *shown = &display->shown;
    const double waited = now->seconds - shown->seconds;
    if (display->terminal)
        return waited > 0.1;
    return waited > 60 ||
           floor(10 * now->time / now->end + 1e-9) > floor(10 * shown->time / now->end + 1e-9);
}

void progress_update(ProgressDisplay *display, const PliantProgress *progress) {
    display->latest = *progress;
    if (!display->has_begun)
        display->shown = *progress;
    display->has_begun = true;
    if (!is_due(display))
        return;
    display->shown = *progress;
    const double share = progress->time / progress->end;
    const double pace = progress->seconds / (progress->time - progress->start);
    const long left = lround(fmin(pace * (progress->end - progress->time), 1e9));
    printf("%s%3.0f %%  t = %-10.5g step %-8lld %ld:%02ld:%02ld left",
           display->terminal ? "\r" : "", 100 * share, progress->time, progress->steps, left / 3600,
           left / 60 % 60, left % 60);
    end_line(display);
}
