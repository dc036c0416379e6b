#include "mesh_check.h"

#include "mesh/generators.h"
#include "mesh/quality.h"
#include "mesh/topology.h"

static Mesh box(Scope *scope, int nx, int ny, int nz) {
    return lattice_mesh(scope, &(Lattice){TETS, vec3(1, 2, 3), vec3(2, 4, 6), {nx, ny, nz}},
                        (Place){0});
}

static int shared_corners(const Index *a, int a_count, const Index *b, int b_count) {
    int shared = 0;
    for (int i = 0; i < a_count; i++)
        for (int j = 0; j < b_count; j++)
            shared += a[i] == b[j];
    return shared;
}

static void box_is_numbered_and_cut_as_documented(Scope *scope) {
    const Mesh mesh = box(scope, 2, 4, 3);
    CHECK(mesh.vertex_count == 3 * 5 * 4 && mesh.cells[TETS].count == 6 * 24);
    CHECK(norm(sub(mesh.points[1 + 3 * 2 + 15 * 3], vec3(1.5, 3, 6))) == 0);
    CHECK(mesh.input_id[7] == 7 && mesh.cells[TETS].input_id[100] == 100);
    for (Index tet = 0; tet < mesh.cells[TETS].count; tet++) {
        const Index *corners = cell_corners(&mesh, TETS, tet);
        CHECK_NEAR(simplex_size(mesh.points, corners, TETS), 0.5 * 0.5 * 1 / 6, 1e-15);
        CHECK(norm(sub(sub(mesh.points[corners[3]], mesh.points[corners[0]]), vec3(0.5, 0.5, 1))) ==
              0);
    }
}

static void grid_faces_up(Scope *scope) {
    const Mesh mesh = lattice_mesh(
        scope, &(Lattice){TRIANGLES, vec3(0.1, 0, 0), vec3(0.7, 1, 0), {3, 2}}, (Place){0});
    CHECK(mesh.vertex_count == 12 && mesh.cells[TRIANGLES].count == 12);
    CHECK_INDICES(mesh.cells[TRIANGLES].corners, 0, 1, 5, 0, 5, 4, 1, 2, 6);
    CHECK(mesh.points[3].x == 0.7 && mesh.points[4].y == 0.5 && mesh.points[11].z == 0);
    CHECK(mesh.uv[11].u[1] == 0.7 && mesh.uv[11].v[1] == 1);
    CHECK(mesh_simplices(scope, &mesh, TRIANGLES, SEGMENTS).count == 9 + 8 + 6);
}

static void box_has_an_outward_boundary(Scope *scope) {
    const Mesh mesh = box(scope, 2, 4, 3);
    const Simplices faces = mesh_simplices(scope, &mesh, TETS, TRIANGLES);
    const Simplices edges = mesh_simplices(scope, &mesh, TETS, SEGMENTS);
    CHECK(mesh.vertex_count - edges.count + faces.count - mesh.cells[TETS].count == 1);
    Index boundary = 0;
    double volume = 0;
    for (Index f = 0; f < faces.count; f++)
        if (simplex_cell_count(&faces, f) == 1) {
            const Index *c = &faces.corners[3 * f];
            volume += dot(mesh.points[c[0]], cross(mesh.points[c[1]], mesh.points[c[2]])) / 6;
            boundary++;
        }
    CHECK(boundary == 4 * (8 + 12 + 6));
    CHECK_NEAR(volume, 6, 1e-12);
    const VertexGraph graph = mesh_vertex_graph(scope, &mesh);
    CHECK(graph.first[mesh.vertex_count] == 2 * edges.count);
    const Index inner = 1 + 3 + 15;
    CHECK(graph.first[inner + 1] - graph.first[inner] == 14);
}

static Mesh random_tets(Scope *scope, Index vertex_count, Index count) {
    Mesh mesh = {.vertex_count = vertex_count};
    mesh.cells[TETS] = (Cells){.count = count, .corners = NEW(scope, Index, 4 * count)};
    for (Index *corner = mesh.cells[TETS].corners, i = 0; i < 4 * count; i++, corner++)
        do
            *corner = (Index)random_between(0, vertex_count);
        while (shared_corners(corner - i % 4, i % 4, corner, 1) > 0);
    return mesh;
}

static void check_against_brute_force(Scope *scope, const Mesh *mesh, int dimension) {
    const Simplices found = mesh_simplices(scope, mesh, TETS, dimension);
    const int width = dimension + 1;
    CHECK(found.first_cell[found.count] == (width == 2 ? 6 : 4) * mesh->cells[TETS].count);
    for (Index s = 0; s < found.count; s++) {
        const Index *corners = &found.corners[width * s];
        Index k = found.first_cell[s];
        for (Index tet = 0; tet < mesh->cells[TETS].count; tet++)
            if (shared_corners(corners, width, cell_corners(mesh, TETS, tet), 4) == width)
                CHECK(k < found.first_cell[s + 1] && found.cells[k++] == tet);
        CHECK(k == found.first_cell[s + 1]);
    }
}

static void random_cells_agree_with_brute_force(Scope *scope) {
    const Mesh mesh = random_tets(scope, 10, 80);
    check_against_brute_force(scope, &mesh, SEGMENTS);
    check_against_brute_force(scope, &mesh, TRIANGLES);
    const Index *twin = mesh_first_twins(scope, &mesh, TETS);
    for (Index tet = 0; tet < 80; tet++) {
        Index first = 0;
        while (shared_corners(cell_corners(&mesh, TETS, first), 4, cell_corners(&mesh, TETS, tet),
                              4) < 4)
            first++;
        CHECK(twin[tet] == first);
    }
}

// Quadratic work would take minutes.
static void a_huge_valence_is_ordinary(Scope *scope) {
    const Index count = 300000;
    Mesh book = {.vertex_count = count + 3};
    book.cells[TETS] = (Cells){.count = count, .corners = NEW(scope, Index, 4 * count)};
    for (Index tet = 0; tet < count; tet++)
        memcpy(cell_corners(&book, TETS, tet), (Index[]){0, 1, tet + 2, tet + 3}, sizeof(Index[4]));
    CHECK(mesh_simplices(scope, &book, TETS, TRIANGLES).count == 3 * count + 1);
    CHECK(mesh_vertex_graph(scope, &book).first[1] == count + 2);
}

static void components_and_empty_meshes(Scope *scope) {
    Mesh mesh = {.vertex_count = 9};
    mesh.cells[TRIANGLES] = (Cells){.count = 3, .corners = (Index[]){8, 7, 1, 0, 4, 3, 1, 5, 6}};
    Index component[9];
    CHECK(mesh_components(scope, &mesh, component) == 3);
    CHECK_INDICES(component, 0, 1, 2, 0, 0, 1, 1, 1, 1);

    const Mesh empty = {0};
    CHECK(mesh_simplices(scope, &empty, TETS, TRIANGLES).count == 0);
    CHECK(mesh_vertex_graph(scope, &empty).first[0] == 0);
    CHECK(mesh_components(scope, &empty, component) == 0);
}

static void quality_of_known_shapes(void) {
    const Index corners[] = {0, 1, 2, 3};
    const Vec3 regular[] = {vec3(1, 1, 1), vec3(1, -1, -1), vec3(-1, 1, -1), vec3(-1, -1, 1)};
    const Vec3 square[] = {vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)};
    CHECK_NEAR(simplex_radius_ratio(regular, corners, TETS), 1, 1e-15);
    CHECK_NEAR(simplex_radius_ratio(regular, corners, TRIANGLES), 1, 1e-15);
    CHECK_NEAR(simplex_radius_ratio(square, corners, TETS), sqrt(3) - 1, 1e-15);
    CHECK_NEAR(simplex_radius_ratio(square, corners, TRIANGLES), 2 * (sqrt(2) - 1), 1e-15);
}

static void flatness_ignores_size_and_place(void) {
    const Index tet[] = {0, 1, 2, 3}, triangle[] = {0, 3, 4};
    for (int round = 0; round < 400; round++) {
        const double size = pow(10, random_between(-12, 12)), height = round % 2 * 1e-4;
        const Transform move = {
            .scale = vec3(size, size, size),
            .axis = normalized(vec3(1, 2, random_between(-3, 3))),
            .radians = random_between(0, 6),
            .translation = scale(size * pow(10, random_between(0, 8)), vec3(1, -0.7, 0.3))};
        Vec3 points[] = {vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0.3, 0.3, height),
                         vec3(1, 1, 0)};
        for (int i = 0; i < COUNT_OF(points); i++)
            points[i] = transform_point(&move, points[i]);
        CHECK(simplex_is_flat(points, tet, TETS) == (height == 0));
        CHECK(simplex_is_flat(points, triangle, TRIANGLES) == (height == 0));
    }
}

static void all(void *scope) {
    box_is_numbered_and_cut_as_documented(scope);
    grid_faces_up(scope);
    box_has_an_outward_boundary(scope);
    random_cells_agree_with_brute_force(scope);
    a_huge_valence_is_ordinary(scope);
    components_and_empty_meshes(scope);
    quality_of_known_shapes();
    flatness_ignores_size_and_place();
}

int main(void) {
    return run_tests(all);
}
