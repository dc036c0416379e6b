// pliant info
#include "cli/mesh_files.h"
#include "io/text_file.h"
#include "mesh/formats/formats.h"
#include "mesh/report.h"

#include <fnmatch.h>

static void report(Scope *scope, const Arguments *arguments, int threads) {
    (void)threads;
    const char *path = arguments->output;
    if (path && fnmatch("*.vtu", path, FNM_CASEFOLD) != 0)
        fail_input(scope, (Place){0}, "-o %s: name a file that ends in .vtu", path);
    if (path)
        check_mesh_output(scope, arguments);
    const Mesh mesh = mesh_read(scope, arguments->file, (Place){0});
    const Survey survey = mesh_survey(scope, &mesh);
    if (path) {
        TextFile *file = text_draft(scope, path);
        report_as_fields(scope, file->stream, &mesh, &survey);
        text_publish(file);
    }
    if (arguments->given & OPTION_JSON) {
        report_as_json(stdout, &mesh, &survey);
        return;
    }
    puts(arguments->file);
    report_as_text(stdout, &mesh, &survey, 0);
    if (path)
        printf("wrote %s\n", path);
}

const Command info_command = {"info",
                              "MESH",
                              OPTION_JSON | OPTION_FIELDS_OUTPUT,
                              "[--json] [-o OUT.vtu]",
                              "Print a mesh's counts, size, groups, quality and defects.",
                              .run_alone = report};
