// pliant convert
#include "cli/arguments.h"
#include "io/directory.h"
#include "io/text_file.h"
#include "mesh/formats/formats.h"
#include "parallel/team.h"

typedef struct {
    Scope *scope;
    const Arguments *arguments;
} Request;

static void convert_file(void *argument) {
    Scope *scope = ((const Request *)argument)->scope;
    const Arguments *arguments = ((const Request *)argument)->arguments;
    const char *path = arguments->output;
    if (!path)
        fail_input(scope, (Place){0}, "`pliant convert` needs -o OUT, the file to write");
    MeshWriter *write = mesh_writer(scope, path);
    if (is_same_file(arguments->file, path))
        fail_input(scope, (Place){0}, "-o %s would replace the mesh itself; name another file",
                   path);
    require_writable(scope, path);
    const Mesh mesh = mesh_read(scope, arguments->file, (Place){0});
    TextFile *file = text_draft(scope, path);
    write(scope, &mesh, file->stream);
    text_publish(file);
    printf("wrote %s\n", path);
}

static void convert(Scope *scope, const Arguments *arguments) {
    const Team team = team_create(scope, MPI_COMM_WORLD);
    team_delegate(&team, scope, convert_file, &(Request){scope, arguments});
}

const Command convert_command = {"convert",
                                 "MESH",
                                 OPTION_MESH_OUTPUT,
                                 "-o OUT",
                                 "Write a mesh as Gmsh (.msh), VTK (.vtu) or OBJ, with its groups.",
                                 convert};
