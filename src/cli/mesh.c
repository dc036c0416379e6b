// pliant mesh
#include "base/timer.h"
#include "cli/console.h"
#include "cli/mesh_files.h"
#include "io/text_file.h"
#include "mesh/formats/formats.h"
#include "mesh/report.h"
#include "meshing/fill.h"

#include <limits.h>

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

static Filling fill(Scope *scope, const char *path, const FillRequest *request, int threads,
                    bool quiet) {
    console_start(quiet ? NULL : stdout);
    scope_diagnostics(scope)->log = console_log;
    Mesh input = mesh_read(scope, path, (Place){0});
    const FillWork work = {threads, quiet ? NULL : console_show_stage};
    const Filling filling = fill_surface(scope, &input, request, &work, (Place){path});
    console_clear();
    return filling;
}

static void fill_file(Scope *scope, const Arguments *arguments, int threads) {
    const double start = wall_time();
    const bool quiet = arguments->given & OPTION_QUIET;
    const FillRequest request = read_request(scope, arguments);
    const char *path = arguments->output;
    if (!path)
        fail_input(scope, (Place){0}, "`pliant mesh` needs -o OUT.msh, the file to write");
    MeshWriter *write = mesh_writer(scope, path);
    check_mesh_output(scope, arguments);
    const Filling filling = fill(scope, arguments->file, &request, threads, quiet);
    const Mesh *mesh = &filling.mesh;
    if (!quiet) {
        const Survey survey = mesh_survey(scope, mesh);
        printf("%s, filled\n", arguments->file);
        report_as_text(stdout, mesh, &survey, filling.enclosed_volume);
        const Vec3 at = filling.deviation_at;
        printf("the skin is within %.3g of the surface, and furthest at (%g, %g, %g)\n",
               filling.deviation, at.x, at.y, at.z);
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
