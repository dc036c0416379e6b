#include "targets.h"

#include "base/expression.h"
#include "mesh/formats/formats.h"
#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

struct Target {
    const char *name, *path;
    void (*parse)(void *scope);
};

enum { MOST_FILES = 8 };

static struct {
    int count;
    const char *paths[MOST_FILES];
    Bytes contents[MOST_FILES];
} files;

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "finding: %s\n", what);
    abort();
}

#define REQUIRE(condition) require(condition, #condition)

static Bytes copy_of(Scope *scope, const char *start, const char *end) {
    const size_t size = (size_t)(end - start);
    return (Bytes){memcpy(NEW(scope, char, size + 1), start, size), size};
}

static void split_files(Scope *scope, const char *path, Bytes input) {
    static const char mark[] = "\n#file ";
    const char *at = input.data, *end = at + input.size;
    for (files.count = 0; files.count < MOST_FILES;) {
        const char *next = memmem(at, (size_t)(end - at), mark, strlen(mark));
        const char *line_end = next ? memchr(next + 1, '\n', (size_t)(end - next - 1)) : NULL;
        files.paths[files.count] = path;
        files.contents[files.count++] = copy_of(scope, at, line_end ? next : end);
        if (!line_end)
            return;
        path = copy_of(scope, next + strlen(mark), line_end).data;
        at = line_end + 1;
    }
}

static const Bytes *find_file(const char *path) {
    for (int f = 0; f < files.count; f++)
        if (strcmp(files.paths[f], path) == 0)
            return &files.contents[f];
    return NULL;
}

Bytes read_given(Scope *scope, const char *path, size_t limit,
                 Place mention) __asm__("__wrap_read_file");
int access_given(const char *path, int mode) __asm__("__wrap_access");

Bytes read_given(Scope *scope, const char *path, size_t limit, Place mention) {
    const Bytes *file = find_file(path);
    if (!file || file->size > limit)
        fail_input(scope, mention, "cannot read %s", path);
    return copy_of(scope, file->data, file->data + file->size);
}

int access_given(const char *path, int mode) {
    (void)mode;
    return find_file(path) ? 0 : -1;
}

static bool all_below(const Index *indices, Index count, Index end) {
    for (Index k = 0; k < count; k++)
        if (indices[k] < 0 || indices[k] >= end)
            return false;
    return true;
}

static void check_cells(const Mesh *mesh, int dimension) {
    const Cells *cells = &mesh->cells[dimension];
    const int middles = cells->mid_edges ? mid_edge_count(dimension) : 0;
    REQUIRE(all_below(cells->corners, (dimension + 1) * cells->count, mesh->vertex_count));
    REQUIRE(all_below(cells->mid_edges, middles * cells->count, mesh->vertex_count));
    REQUIRE(mesh->implied[dimension] <= cells->count);
    for (int g = 0; g < mesh->group_count; g++) {
        const Group *group = &mesh->groups[g];
        REQUIRE(all_below(group->cells[dimension], group->count[dimension], cells->count));
        for (Index k = 1; k < group->count[dimension]; k++)
            REQUIRE(group->cells[dimension][k - 1] < group->cells[dimension][k]);
    }
}

static void parse_mesh(void *scope) {
    const Mesh mesh = mesh_parse(scope, files.paths[0], files.contents[0]);
    REQUIRE(strcmp(mesh.source, files.paths[0]) == 0);
    for (Index v = 0; v < mesh.vertex_count; v++)
        REQUIRE(is_finite(mesh.points[v]));
    for (int d = 0; d < DIMENSIONS; d++)
        check_cells(&mesh, d);
    for (Index t = 0; mesh.uv && t < mesh.cells[TRIANGLES].count; t++)
        for (int k = 0; k < 3; k++)
            REQUIRE(isfinite(mesh.uv[t].u[k]) && isfinite(mesh.uv[t].v[k]));
    for (int g = 0; g < mesh.group_count; g++)
        REQUIRE(*mesh.groups[g].name && !strchr(mesh.groups[g].name, '\n'));
}

typedef struct {
    Scope *scope;
    const char *text;
} AsRun;

static void parse_again(void *argument) {
    const AsRun *as_run = argument;
    const Bytes text = {as_run->text, strlen(as_run->text)};
    const Scene *scene = scene_parse(as_run->scope, files.paths[0], text, NULL, 0);
    REQUIRE(strcmp(scene->as_run, as_run->text) == 0);
}

// The scene that a run stores must read back as itself.
static void parse_scene(void *scope) {
    const char *overrides[MOST_FILES];
    for (int f = 1; f < files.count; f++)
        overrides[f - 1] = files.contents[f].data;
    const Scene *scene =
        scene_parse(scope, files.paths[0], files.contents[0], overrides, files.count - 1);
    if (attempt(scope, parse_again, &(AsRun){scope, scene->as_run}) != SUCCESS)
        require(false, scope_diagnostics(scope)->message);
}

// The length of the text chooses the variables that it may name.
static void parse_expression(void *scope) {
    static const unsigned allowed[] = {
        USES_POSITION | USES_TIME, USES_NOTHING, USES_POSITION, USES_TIME, USES_UV, USES_S};
    const Bytes text = files.contents[0];
    const Expression *expression = expression_parse(
        scope, text.data, allowed[text.size % COUNT_OF(allowed)], (Place){files.paths[0], 1}, "");
    expression_value(expression, vec3(0.5, -2, 0), 3);
}

// jobs/fuzz takes the targets' names from the folders in seeds/.
static const Target TARGETS[] = {
    {"gmsh", "a.msh", parse_mesh},
    {"obj", "a.obj", parse_mesh},
    {"abaqus", "a.inp", parse_mesh},
    {"vtk", "a.vtk", parse_mesh},
    {"vtu", "a.vtu", parse_mesh},
    {"tetgen", "a.node", parse_mesh},
    {"medit", "a.mesh", parse_mesh},
    {"stl", "a.stl", parse_mesh},
    {"ply", "a.ply", parse_mesh},
    {"scene", "a.yaml", parse_scene},
    {"expression", "a.yaml", parse_expression},
};

const Target *target_named(const char *name) {
    for (int t = 0; t < COUNT_OF(TARGETS); t++)
        if (strcmp(TARGETS[t].name, name) == 0)
            return &TARGETS[t];
    return NULL;
}

bool target_run(const Target *target, Bytes input) {
    Diagnostics diagnostics = {0};
    Scope *scope = scope_root(&diagnostics);
    split_files(scope, target->path, input);
    const Outcome outcome = attempt(scope, target->parse, scope);
    require(outcome == SUCCESS || (outcome == BAD_INPUT && !strpbrk(diagnostics.message, "\r\n")),
            diagnostics.message);
    scope_close(scope);
    files.count = 0;
    return outcome == SUCCESS;
}
