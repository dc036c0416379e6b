#include "cli/console.h"

#include "base/timer.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static struct {
    FILE *notes;
    bool is_terminal, is_launched, has_begun, line_is_open;
    PliantProgress latest, shown;
    char stage[64]; // that was last shown
    double stage_shown_at;
} console;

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

// Erases the rest of the line, and stays on it. Open MPI 5 passes on only whole lines, so under a
// launcher the cursor goes up and comes back by a newline.
static const char *open_ending(void) {
    return console.is_launched ? "\033[K\033[A\n" : "\033[K";
}

void console_clear(void) {
    if (console.line_is_open)
        printf("\r%s", open_ending());
    fflush(stdout);
    console.line_is_open = false;
}

void console_log(void *user, LogLevel level, const char *line) {
    (void)user;
    console_clear();
    if (level == LOG_WARNING)
        fprintf(stderr, "warning: %s\n", line);
    else if (console.notes)
        fprintf(console.notes, "note: %s\n", line);
    fflush(stdout);
}

static void log_of_library(void *user, PliantLevel level, const char *line) {
    console_log(user, level == PLIANT_WARNING ? LOG_WARNING : LOG_NOTE, line);
}

static void end_line(void) {
    fputs(console.is_terminal ? open_ending() : "\n", stdout);
    fflush(stdout);
    console.line_is_open = console.is_terminal;
}

// A log gets a line for each stage, and then one in five seconds.
void console_show_stage(void *user, const char *stage, double share) {
    (void)user;
    const double now = wall_time();
    if (!strncmp(stage, console.stage, sizeof console.stage - 1) &&
        now - console.stage_shown_at < (console.is_terminal ? 0.1 : 5))
        return;
    snprintf(console.stage, sizeof console.stage, "%s", stage);
    console.stage_shown_at = now;
    printf("%s%s", console.is_terminal ? "\r" : "", stage);
    if (share > 0)
        printf(": %.0f %%", 100 * share);
    end_line();
}

// A log gets a line for each tenth of the run, and at least one a minute.
static bool is_due(void) {
    const PliantProgress *now = &console.latest, *shown = &console.shown;
    const double waited = now->seconds - shown->seconds;
    if (console.is_terminal)
        return waited > 0.1;
    return waited > 60 ||
           floor(10 * now->time / now->end + 1e-9) > floor(10 * shown->time / now->end + 1e-9);
}

static void show_progress(void *user, const PliantProgress *progress) {
    (void)user;
    console.latest = *progress;
    if (!console.has_begun)
        console.shown = *progress;
    console.has_begun = true;
    if (!is_due())
        return;
    console.shown = *progress;
    const double share = progress->time / progress->end;
    const double pace = progress->seconds / (progress->time - progress->start);
    const long left = lround(fmin(pace * (progress->end - progress->time), 1e9));
    printf("%s%3.0f %%  t = %-10.5g step %-8lld %ld:%02ld:%02ld left",
           console.is_terminal ? "\r" : "", 100 * share, progress->time, progress->steps,
           left / 3600, left / 60 % 60, left % 60);
    end_line();
}

PliantObserver console_start(FILE *notes) {
    console.notes = notes;
    console.is_terminal = shows_on_terminal();
    console.is_launched = !isatty(STDERR_FILENO);
    return (PliantObserver){log_of_library, notes ? show_progress : NULL};
}

const PliantProgress *console_latest_progress(void) {
    return console.has_begun ? &console.latest : NULL;
}
