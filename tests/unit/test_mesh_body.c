#include "mesh_check.h"

#include "mesh/source.h"

#include <limits.h>

// Tet 12 is inverted, tet 13 repeats tet 11, and node 3 is unused.
static const char SOLID[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                            "$PhysicalNames\n3\n3 1 \"upper\"\n3 2 \"lower\"\n2 1 \"skin\"\n"
                            "$EndPhysicalNames\n"
                            "$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 9 9 9\n4 0 1 0\n5 0 0 1\n6 0 0 -2\n"
                            "$EndNodes\n"
                            "$Elements\n5\n1 2 2 1 1 1 2 5\n2 2 2 1 1 1 6 2\n"
                            "11 4 2 1 1 1 2 4 5\n12 4 2 2 2 1 2 4 6\n13 4 2 1 1 2 4 1 5\n"
                            "$EndElements\n";

static const char QUADRATIC[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n10\n"
                                "1 .5 0 0\n2 .5 .5 0\n3 0 .5 0\n4 0 0 .5\n5 0 .5 .5\n6 .5 0 .5\n"
                                "7 0 0 0\n8 1 0 0\n9 0 1 0\n10 0 0 1\n$EndNodes\n$Elements\n2\n"
                                "1 9 0 7 8 9 1 2 3\n2 11 0 7 8 9 10 1 2 3 4 5 6\n$EndElements\n";

#define TET_POINTS "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"

typedef struct {
    Scope *scope;
    MeshSource source;
    int dimension;
    Mesh mesh;
    const char *notes;
} Request;

static void keep_note(void *user, LogLevel level, const char *line) {
    Request *request = user;
    CHECK(level == LOG_NOTE && strncmp(line, "part: ", 6) == 0);
    request->notes = scope_format(request->scope, "%s%s\n", request->notes, line);
}

static void load(void *argument) {
    Request *request = argument;
    request->mesh = mesh_for_body(request->scope, &request->source, request->dimension, "part");
}

// Fills in the mesh and the notes, or gives the message.
static const char *submit(Request *request) {
    Diagnostics *diagnostics = scope_diagnostics(request->scope);
    diagnostics->log = keep_note;
    diagnostics->user = request;
    request->notes = "";
    const char *message = refusal_of(request->scope, load, request);
    diagnostics->log = NULL;
    diagnostics->user = NULL;
    return message;
}

static const Mesh *accepted(Request *request) {
    if (submit(request))
        fail_again(request->scope);
    return &request->mesh;
}

static Request generated(Scope *scope, MeshKind kind, int dimension) {
    return (Request){.scope = scope,
                     .dimension = dimension,
                     .source = {.place = {"scene.yaml", 7},
                                .kind = kind,
                                .max = vec3(1, 1, 1),
                                .cells = {2, 2, 2},
                                .transform = identity_transform()}};
}

static Request from_file(Scope *scope, const char *extension, const char *text, int dimension) {
    Request request = generated(scope, MESH_FILE, dimension);
    request.source.path = temporary_file(scope, extension, text);
    return request;
}

static Vec3 normal_of(const Mesh *mesh, Index triangle) {
    const Index *c = cell_corners(mesh, TRIANGLES, triangle);
    return cross(sub(mesh->points[c[1]], mesh->points[c[0]]),
                 sub(mesh->points[c[2]], mesh->points[c[0]]));
}

static void check_faces_away(const Mesh *mesh, Index first, Index count, Vec3 inside) {
    for (Index t = first; t < first + count; t++)
        CHECK(dot(normal_of(mesh, t),
                  sub(mesh->points[cell_corners(mesh, TRIANGLES, t)[0]], inside)) > 0);
}

static double volume_of(const Mesh *mesh, Index tet) {
    return simplex_size(mesh->points, cell_corners(mesh, TETS, tet), TETS);
}

static void a_solid_is_repaired(Scope *scope) {
    Request request = from_file(scope, ".msh", SOLID, TETS);
    const Mesh *mesh = accepted(&request);
    CHECK(mesh->vertex_count == 5 && mesh->input_id[2] == 4 && mesh->points[4].z == -2);
    CHECK(mesh->cells[TETS].count == 2 && mesh->cells[TETS].input_id[1] == 12);
    CHECK_NEAR(volume_of(mesh, 0), 1.0 / 6, 1e-16);
    CHECK_NEAR(volume_of(mesh, 1), 2.0 / 6, 1e-16);
    CHECK(mesh_find_group(mesh, "upper")->count[TETS] == 1);
    CHECK_INDICES(mesh->cells[TRIANGLES].corners, 0, 1, 3, 0, 4, 1);
    CHECK_SAYS(request.notes, "dropped 1 unused node\n");
    CHECK_SAYS(request.notes, "dropped 1 duplicate tet ");
    CHECK_SAYS(request.notes, "turned 1 inverted tet round");
}

static void a_group_selects_cells(Scope *scope) {
    Request request = from_file(scope, ".msh", SOLID, TETS);
    request.source.group = "lower";
    const Mesh *mesh = accepted(&request);
    CHECK(mesh->vertex_count == 4 && mesh->cells[TETS].count == 1 && mesh->group_count == 3);
    CHECK(mesh_find_group(mesh, "upper")->count[TETS] == 0);
    CHECK(mesh_find_group(mesh, "skin")->count[TRIANGLES] == 1);
    CHECK_INDICES(mesh->cells[TRIANGLES].corners, 0, 3, 1);

    request.source.group = "uper";
    CHECK_SAYS(submit(&request), "did you mean 'upper'");
    request.source.group = "skin";
    CHECK_SAYS(submit(&request), "scene.yaml:7: part needs tets, but group 'skin'");
    request.dimension = TRIANGLES;
    mesh = accepted(&request);
    CHECK(mesh->cells[TETS].count == 0 && mesh->vertex_count == 4 && *request.notes == '\0');
    request.source.group = NULL;
    CHECK(accepted(&request)->cells[TRIANGLES].count == 2);
    CHECK_SAYS(request.notes, "uses the 2 triangles");
}

static void order_one_keeps_the_corners(Scope *scope) {
    Request request = from_file(scope, ".msh", QUADRATIC, TETS);
    CHECK(accepted(&request)->cells[TETS].mid_edges);
    request.source.order = 1;
    const Mesh *mesh = accepted(&request);
    CHECK(mesh->vertex_count == 4 && mesh->input_id[0] == 7 && !mesh->cells[TETS].mid_edges);
    CHECK(!strstr(request.notes, "unused"));

    request = from_file(scope, ".msh", QUADRATIC, TRIANGLES);
    CHECK(accepted(&request)->vertex_count == 3);
    CHECK_SAYS(request.notes, "corners of the quadratic triangles");
}

static void closed_shells_face_outward(Scope *scope) {
    static const char *const faces[4][2] = {{"f 1 3 2\n", "f 1 2 3\n"},
                                            {"f 1 2 4\n", "f 1 4 2\n"},
                                            {"f 2 3 4\n", "f 2 4 3\n"},
                                            {"f 1 4 3\n", "f 1 3 4\n"}};
    for (int inward = 0; inward < 16; inward++) {
        // A fin makes one edge lie in three triangles.
        const char *text = TET_POINTS "v 0 -1 -1\n";
        for (int f = 0; f < 4; f++)
            text = scope_format(scope, "%s%s", text, faces[f][inward >> f & 1]);
        Request request =
            from_file(scope, ".obj", scope_format(scope, "%sf 1 2 5", text), TRIANGLES);
        const Mesh *mesh = accepted(&request);
        check_faces_away(mesh, 0, 4, vec3(0.2, 0.2, 0.2));
        CHECK_INDICES(cell_corners(mesh, TRIANGLES, 4), 0, 1, 4);
        CHECK((inward > 0) == (strstr(request.notes, "outward") != NULL));
    }
}

static void an_open_shell_follows_its_majority(Scope *scope) {
    Request request = from_file(scope, ".obj",
                                "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv -1 1 0\n"
                                "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvt -1 1\n"
                                "f 1/1 2/2 3/3\nf 1/1 4/4 3/3\nf 1/1 5/5 4/4\n"
                                "g again\nf 3/3 2/2 1/1\n",
                                TRIANGLES);
    const Mesh *mesh = accepted(&request);
    CHECK(mesh->cells[TRIANGLES].count == 3);
    for (Index t = 0; t < 3; t++) {
        CHECK(normal_of(mesh, t).z < 0);
        for (int k = 0; k < 3; k++) {
            const Vec3 point = mesh->points[cell_corners(mesh, TRIANGLES, t)[k]];
            CHECK(mesh->uv[t].u[k] == point.x && mesh->uv[t].v[k] == point.y);
        }
    }
    CHECK_INDICES(mesh_find_group(mesh, "again")->cells[TRIANGLES], 0);
    CHECK_SAYS(request.notes, "turned 1 triangle round to orient the surface consistently");
}

static void a_moebius_band_is_kept(Scope *scope) {
    Request request =
        from_file(scope, ".obj",
                  TET_POINTS "v 1 1 1\nf 1 2 3\nf 2 3 4\nf 3 4 5\nf 4 5 1\nf 5 1 2\n", TRIANGLES);
    CHECK_INDICES(accepted(&request)->cells[TRIANGLES].corners, 0, 1, 2, 1, 2, 3, 2, 3, 4);
    CHECK_SAYS(request.notes, "5 triangles form a non-orientable surface");
}

static void copies_follow_the_transform(Scope *scope) {
    Transform copies[] = {identity_transform(), identity_transform()};
    copies[0].translation = vec3(10, 0, 0);
    copies[1].scale.z = -1;
    Request request = from_file(scope, ".msh", SOLID, TETS);
    request.source.transform.scale = vec3(-2, 1, 1);
    request.source.transform.radians = M_PI / 2;
    request.source.copies = copies;
    request.source.copy_count = 2;
    const Mesh *mesh = accepted(&request);
    CHECK(mesh->vertex_count == 10 && mesh->input_id[9] == 6 && mesh->points[9].z == 2);
    CHECK_NEAR(norm(sub(mesh->points[1], vec3(10, -2, 0))), 0, 1e-15);
    for (Index tet = 0; tet < 4; tet++)
        CHECK_NEAR(volume_of(mesh, tet), (1 + tet % 2) / 3.0, 1e-14);
    CHECK_INDICES(mesh_find_group(mesh, "lower")->cells[TETS], 1, 3);
    CHECK_INDICES(mesh_find_group(mesh, "skin")->cells[TRIANGLES], 0, 1, 2, 3);
}

static void a_mirror_mirrors_the_facing(Scope *scope) {
    Request request = generated(scope, MESH_GRID, TRIANGLES);
    request.source.transform.scale = vec3(-1, 1, 1);
    const Mesh *mesh = accepted(&request);
    CHECK(normal_of(mesh, 0).z > 0 && *request.notes == '\0');
    for (int k = 0; k < 3; k++)
        CHECK(mesh->uv[1].u[k] == -mesh->points[cell_corners(mesh, TRIANGLES, 1)[k]].x);
    request.source.transform.scale = vec3(1, 1, -1);
    CHECK(normal_of(accepted(&request), 0).z < 0);

    request = from_file(scope, ".obj", TET_POINTS "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3", TRIANGLES);
    request.source.transform.scale = vec3(-1, -1, -1);
    check_faces_away(accepted(&request), 0, 4, vec3(-0.2, -0.2, -0.2));
}

static void unfit_files_are_refused(Scope *scope) {
    Request request = from_file(scope, ".obj", TET_POINTS "v 2 0 0\nf 1 2 3\nf 1 2 5\n", TRIANGLES);
    CHECK_SAYS(submit(&request), "triangle on line 7 of");
    CHECK_SAYS(submit(&request), "at (1, 0, 0), is flat");
    request.dimension = TETS;
    CHECK_SAYS(submit(&request), "has only triangles; mesh the volume");
    request = from_file(scope, ".msh",
                        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n"
                        "3 0 1 0\n4 1 1 0\n$EndNodes\n$Elements\n1\n77 4 0 1 2 3 4\n$EndElements",
                        TETS);
    CHECK_SAYS(submit(&request), "tet 77 of");
    request.source.path = "missing.msh";
    CHECK_SAYS(submit(&request), "scene.yaml:7: cannot read missing.msh");
}

static void unfit_generators_are_refused(Scope *scope) {
    Request request = generated(scope, MESH_BOX, TRIANGLES);
    CHECK_SAYS(submit(&request), "use a grid");
    request.dimension = TETS;
    request.source.transform.scale.y = 0;
    CHECK_SAYS(submit(&request), "the transform flattens it");
    request.source.transform.scale.y = 1e300;
    CHECK_SAYS(submit(&request), "past the limit of 1e+30");
    request.source.copy_count = INT_MAX;
    CHECK_SAYS(submit(&request), "past the limit of 100000000");
    request.source.cells[0] = request.source.cells[1] = request.source.cells[2] = INT_MAX;
    CHECK_SAYS(submit(&request), "use fewer cells");
    request.source.cells[1] = 0;
    CHECK_SAYS(submit(&request), "0 cells along y");
    request.source.max.z = -1;
    CHECK_SAYS(submit(&request), "from 0 to -1 along z");
}

static void all(void *scope) {
    a_solid_is_repaired(scope);
    a_group_selects_cells(scope);
    order_one_keeps_the_corners(scope);
    closed_shells_face_outward(scope);
    an_open_shell_follows_its_majority(scope);
    a_moebius_band_is_kept(scope);
    copies_follow_the_transform(scope);
    a_mirror_mirrors_the_facing(scope);
    unfit_files_are_refused(scope);
    unfit_generators_are_refused(scope);
}

int main(void) {
    return run_tests(all);
}
