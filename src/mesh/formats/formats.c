#include "mesh/formats/formats.h"

#include "mesh/formats/readers.h"
#include "mesh/formats/writers.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *extension;
    Mesh (*read)(MeshBuilder *builder);
    MeshWriter *write; // or NULL
} Format;

static const Format FORMATS[] = {
    {".msh", read_gmsh, write_gmsh},
    {".obj", read_obj, write_obj},
    {".inp", read_abaqus},
    {".vtk", read_vtk},
    {".vtu", read_vtu, write_vtu},
    {".node", read_tetgen},
    {".ele", read_tetgen},
    {".mesh", read_medit},
    {".meshb", read_medit},
    {".stl", read_stl},
    {".ply", read_ply},
};

// With `to_write`, of those that have a writer.
static const Format *require_format(Scope *scope, const char *path, bool to_write, Place mention) {
    const char *extension = strrchr(path, '.'), *known = "";
    for (const Format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++) {
        if (to_write && !format->write)
            continue;
        if (extension && strcasecmp(extension, format->extension) == 0)
            return format;
        known = scope_format(scope, "%s%s%s", known, *known ? ", " : "", format->extension);
    }
    fail_input(scope, mention,
               "cannot %s %s: its extension is that of no mesh format%s; use one of %s",
               to_write ? "write" : "read", path, to_write ? " that Pliant writes" : "", known);
}

MeshWriter *mesh_writer(Scope *scope, const char *path) {
    return require_format(scope, path, true, (Place){0})->write;
}

Mesh mesh_parse(Scope *scope, const char *path, Bytes bytes) {
    const Place whole_file = {path, 0};
    const Format *format = require_format(scope, path, false, (Place){0});
    if (bytes.size == 0)
        fail_input(scope, whole_file, "the file is empty; copy or export it again");
    Scanner scanner = scanner_start(scope_open(scope), scope_format(scope, "%s", path), bytes);
    const Mesh mesh = format->read(&(MeshBuilder){.scope = scope, .scanner = &scanner});
    scope_close(scanner.scope);
    if (mesh.cells[mesh_dimension(&mesh)].count == 0)
        fail_input(scope, whole_file,
                   "the file has no elements or faces; it is truncated, or was saved before "
                   "meshing");
    return mesh;
}

Mesh mesh_read(Scope *scope, const char *path, Place mention) {
    require_format(scope, path, false, mention);
    Scope *scratch = scope_open(scope);
    const Mesh mesh = mesh_parse(scope, path, read_file(scratch, path, LIMIT_MESH_BYTES, mention));
    scope_close(scratch);
    return mesh;
}
