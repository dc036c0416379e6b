#include "cli/mesh_files.h"

#include "io/directory.h"

void check_mesh_output(Scope *scope, const Arguments *arguments) {
    if (is_same_file(arguments->file, arguments->output))
        fail_input(scope, (Place){0}, "-o %s would replace the mesh itself; name another file",
                   arguments->output);
    require_writable(scope, arguments->output);
}
