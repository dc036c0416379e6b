// pliant subdivide
#include "base/timer.h"
#include "cli/arguments.h"
#include "io/folder_lock.h"
#include "output/folder.h"
#include "run/subdivide/smooth_files.h"

#include <stdio.h>

typedef struct {
    Scope *scope;
    const Arguments *arguments;
    const Team *team;
    Team alone;
    StoredRun run;
    Smoother smoother;
} Job;

static int read_levels(Scope *scope, const char *text) {
    enum { MOST_LEVELS = 12 };
    if (!text)
        fail_input(scope, (Place){0},
                   "`pliant subdivide` needs --levels N; each level makes four triangles of one");
    return whole_number(scope, "--levels", text, 1, MOST_LEVELS);
}

static void open_run(void *argument) {
    Job *job = argument;
    Scope *scope = job->scope;
    const Arguments *arguments = job->arguments;
    const int levels = read_levels(scope, arguments->levels);
    if (!arguments->output)
        fail_input(scope, (Place){0}, "`pliant subdivide` needs -o DIR2, the folder to write");
    if (is_same_file(arguments->file, arguments->output))
        fail_input(scope, (Place){0}, "-o %s would replace the run itself; name another folder",
                   arguments->output);
    job->run = run_open(scope, arguments->file, (Place){0});
    const char *path = path_in(scope, arguments->file, SCENE_FILE);
    const Scene *scene =
        scene_parse(scope, path, read_file(scope, path, LIMIT_SCENE_BYTES, (Place){0}),
                    arguments->overrides.items, arguments->overrides.count);
    job->smoother = smoother_create(scope, &job->alone, &job->run, scene, levels,
                                    arguments->given & OPTION_KEEP_CORNERS);
}

static void claim_folder(void *argument) {
    const Job *job = argument;
    Scope *scope = job->scope;
    const char *folder = job->arguments->output;
    make_folder(scope, folder);
    lock_folder(scope, folder);
    folder_refuse_used(scope, folder, job->smoother.scene, job->arguments->given & OPTION_OVERWRITE,
                       "");
    folder_clear(scope, folder);
    make_folder(scope, path_in(scope, folder, FRAMES_FOLDER));
    folder_write_scene(scope, folder, job->smoother.scene,
                       scope_format(scope, "# Its shells are subdivided here, by --levels %d.\n",
                                    job->smoother.levels));
}

static void write_own_frames(void *argument) {
    Job *job = argument;
    Scope *scope = job->scope;
    const char *folder = path_in(scope, job->arguments->output, FRAMES_FOLDER);
    for (Index n = job->team->rank; n < job->run.frames.count; n += job->team->size) {
        const double start = wall_time();
        const Index short_count = smooth_frame_write(
            scope, &job->smoother, job->run.frames.items[n], numbered_file(scope, folder, n));
        if (job->arguments->given & OPTION_QUIET)
            continue;
        printf("frame %d: %d vertices held back, %.2f s\n", n, short_count, wall_time() - start);
        fflush(stdout);
    }
}

static void finish_folder(void *argument) {
    const Job *job = argument;
    const char *folder = job->arguments->output;
    smooth_folder_finish(job->scope, &job->smoother, &job->run, folder);
    if (!(job->arguments->given & OPTION_QUIET))
        printf("wrote %d frames; open %s/results.xdmf in ParaView\n", job->run.frames.count,
               folder);
}

static void subdivide_run(Scope *scope, const Arguments *arguments) {
    const Team team = team_create(scope, MPI_COMM_WORLD);
    Job job = {scope, arguments, &team, {MPI_COMM_SELF, 0, 1, team.threads}};
    team_attempt(&team, scope, open_run, &job);
    team_delegate(&team, scope, claim_folder, &job);
    team_attempt(&team, scope, write_own_frames, &job);
    team_delegate(&team, scope, finish_folder, &job);
}

const Command subdivide_command = {
    "subdivide",
    "DIR",
    OPTION_LEVELS | OPTION_SMOOTH_OUTPUT | OPTION_KEEP_CORNERS | OPTION_SET | OPTION_OVERWRITE |
        OPTION_QUIET,
    "--levels N -o DIR2 [--keep-corners] [--set KEY=VALUE]... [--overwrite] [--quiet]",
    "Smooth the shells in a run's frames, so that they cross nothing.",
    subdivide_run};
