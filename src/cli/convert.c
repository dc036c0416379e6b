// pliant convert
#include "cli/mesh_files.h"
#include "io/text_file.h"
#include "mesh/formats/formats.h"

static void convert_file(Scope *scope, const Arguments *arguments, int threads) {
    (void)threads;
    const char *path = arguments->output;
    if (!path)
        fail_input(scope, (Place){0}, "`pliant convert` needs -o OUT, the file to write");
    MeshWriter *write = mesh_writer(scope, path);
    check_mesh_output(scope, arguments);
    const Mesh mesh = mesh_read(scope, arguments->file, (Place){0});
    TextFile *file = text_draft(scope, path);
    write(scope, &mesh, file->stream);
    text_publish(file);
    printf("wrote %s\n", path);
}

const Command convert_command = {"convert",
                                 "MESH",
                                 OPTION_MESH_OUTPUT,
                                 "-o OUT",
                                 "Write a mesh as Gmsh (.msh), VTK (.vtu) or OBJ, with its groups.",
                                 .run_alone = convert_file};
