// pliant mesh
#include "base/timer.h"
#include "cli/mesh_files.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "io/text_file.h"
#include "mesh/formats/formats.h"
#include "mesh/report.h"
#include "meshing/fill.h"

#include <limits.h>

typedef struct {
    bool quiet;
    ProgressDisplay display;
} Console;

static void on_log(void *user, LogLevel level, const char *line) {
    Console *console = user;
    progress_clear(&console->display);
    print_log(console->quiet ? NULL : stdout, level == LOG_WARNING ? PLIANT_WARNING : PLIANT_NOTE,
              line);
}

static void on_progress(void *display, const char *stage, double share) {
    progress_show_stage(display, stage, share);
}

static FillRequest read_request(Scope *scope, const Arguments *arguments) {
    if (!arguments->vertices)
        fail_input(scope, (Place){0},
                   "`pliant mesh` needs --vertices N, how many the mesh is to have");
    FillRequest request = {
        whole_number(scope, "--vertices", arguments->vertices, 1, LIMIT_FILL_VERTICES),
        DEFAULT_GRADATION, DEFAULT_CREASE_DEGREES};
    if (arguments->gradation)
        request.gradation = number_up_to(scope, "--gradation", arguments->gradation, INFINITY);
    if (arguments->crease)
        request.crease_degrees = number_up_to(scope, "--crease", arguments->crease, 180);
    if (arguments->seed)
        request.seed = whole_number(scope, "--seed", arguments->seed, 0, INT_MAX);
    return request;
}

typedef struct {
    Scope *scope;
    const char *path;
    FillRequest request;
    FillWork work;
    Filling filling;
} Job;

static void fill(void *argument) {
    Job *job = argument;
    Mesh input = mesh_read(job->scope, job->path, (Place){0});
    job->filling = fill_surface(job->scope, &input, &job->request, &job->work, (Place){job->path});
}

// The line of progress makes way for a failure too.
static void fill_with_progress(Job *job, bool quiet) {
    Console console = {quiet, progress_start()};
    Diagnostics *diagnostics = scope_diagnostics(job->scope);
    diagnostics->log = on_log;
    diagnostics->user = &console;
    job->work.report = quiet ? NULL : on_progress;
    job->work.context = &console.display;
    const Outcome outcome = attempt(job->scope, fill, job);
    progress_clear(&console.display);
    diagnostics->log = NULL;
    diagnostics->user = job->work.context = NULL;
    if (outcome != SUCCESS)
        fail_again(job->scope);
}

static void fill_file(Scope *scope, const Arguments *arguments, int threads) {
    const double start = wall_time();
    const bool quiet = arguments->given & OPTION_QUIET;
    Job job = {scope, arguments->file, read_request(scope, arguments), {threads}};
    const char *path = arguments->output;
    if (!path)
        fail_input(scope, (Place){0}, "`pliant mesh` needs -o OUT.msh, the file to write");
    MeshWriter *write = mesh_writer(scope, path);
    check_mesh_output(scope, arguments);
    fill_with_progress(&job, quiet);
    const Mesh *mesh = &job.filling.mesh;
    if (!quiet) {
        const Survey survey = mesh_survey(scope, mesh);
        printf("%s, filled\n", arguments->file);
        report_as_text(stdout, mesh, &survey, job.filling.enclosed_volume);
        const Vec3 at = job.filling.deviation_at;
        printf("the skin is within %.3g of the surface, and furthest at (%g, %g, %g)\n",
               job.filling.deviation, at.x, at.y, at.z);
    }
    TextFile *file = text_draft(scope, path);
    write(scope, mesh, file->stream);
    text_publish(file);
    if (!quiet)
        printf("wrote %s after %.3g s\n", path, wall_time() - start);
}

const Command mesh_command = {
    "mesh",
    "SURFACE",
    OPTION_VERTICES | OPTION_GRADATION | OPTION_CREASE | OPTION_SEED | OPTION_MESH_OUTPUT |
        OPTION_QUIET,
    "--vertices N [--gradation K] [--crease DEGREES] [--seed N] [--quiet]\n"
    "                           -o OUT",
    "Fill a closed surface with well-shaped tets.",
    .run_alone = fill_file};
