// Wavefront OBJ: the corners of triangles, segments and points. Of tets it has the skin.
#include "mesh/formats/writers.h"
#include "mesh/surface.h"

// A blank would part a name in two, a backslash might join lines, and a first # starts a comment.
static void write_groups(const Mesh *mesh, Buckets groups, Index own, FILE *out) {
    fputc('g', out);
    for (Index k = groups.first[own]; k < groups.first[own + 1]; k++) {
        fputc(' ', out);
        const char *name = mesh->groups[groups.values[k]].name;
        for (const char *c = name; *c; c++)
            fputc(*c == ' ' || *c == '\\' || (*c == '#' && c == name) ? '_' : *c, out);
    }
    fputc('\n', out);
}

static void write_cells(Scope *scope, const Mesh *mesh, int dimension, FILE *out) {
    const CellClasses classes = classify_cells(scope, mesh, dimension);
    for (Index cell = 0; cell < mesh->cells[dimension].count; cell++) {
        if (mesh->group_count > 0 &&
            (cell == 0 || classes.of_cell[cell] != classes.of_cell[cell - 1]))
            write_groups(mesh, classes.groups, classes.of_cell[cell], out);
        fputc("plf"[dimension], out);
        for (int k = 0; k <= dimension; k++) {
            fprintf(out, " %d", cell_corners(mesh, dimension, cell)[k] + 1);
            if (dimension == TRIANGLES && mesh->uv)
                fprintf(out, "/%d", 3 * cell + k + 1);
        }
        fputc('\n', out);
    }
}

void write_obj(Scope *scope, const Mesh *whole, FILE *out) {
    Mesh mesh = *whole;
    if (mesh.cells[TETS].count > 0)
        mesh_reduce_to_surface(scope, &mesh, NULL, (Place){mesh.source});
    for (Index v = 0; v < mesh.vertex_count; v++)
        fprintf(out, "v %.17g %.17g %.17g\n", mesh.points[v].x, mesh.points[v].y, mesh.points[v].z);
    for (Index k = 0; mesh.uv && k < 3 * mesh.cells[TRIANGLES].count; k++)
        fprintf(out, "vt %.17g %.17g\n", mesh.uv[k / 3].u[k % 3], mesh.uv[k / 3].v[k % 3]);
    for (int d = TRIANGLES; d >= POINTS; d--)
        write_cells(scope, &mesh, d, out);
}
