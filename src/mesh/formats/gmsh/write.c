// Gmsh 4.1, as text. The cells that are in the same groups make an entity, and a group has one tag
// in all its dimensions.
#include "geometry/triangles.h"
#include "mesh/curved.h"
#include "mesh/formats/writers.h"

// An empty group is kept as one of the highest dimension.
static bool is_named_in(const Mesh *mesh, const Group *group, int dimension) {
    Index total = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        total += group->count[d];
    return total > 0 ? group->count[dimension] > 0 : dimension == mesh_dimension(mesh);
}

static void write_names(const Mesh *mesh, FILE *out) {
    int count = 0;
    for (int k = 0; k < DIMENSIONS * mesh->group_count; k++)
        count += is_named_in(mesh, &mesh->groups[k / DIMENSIONS], k % DIMENSIONS);
    fprintf(out, "$PhysicalNames\n%d\n", count);
    for (int k = 0; k < DIMENSIONS * mesh->group_count; k++) {
        const Group *group = &mesh->groups[k / DIMENSIONS];
        if (!is_named_in(mesh, group, k % DIMENSIONS))
            continue;
        fprintf(out, "%d %d \"", k % DIMENSIONS, k / DIMENSIONS + 1);
        for (const char *c = group->name; *c; c++)
            fputc(*c == '"' ? '\'' : *c, out);
        fputs("\"\n", out);
    }
    fputs("$EndPhysicalNames\n", out);
}

static void write_point(FILE *out, Vec3 point, const char *ending) {
    fprintf(out, "%.17g %.17g %.17g%s", point.x, point.y, point.z, ending);
}

static void write_entities(const Mesh *mesh, const CellClasses *classes, FILE *out) {
    const Bounds bounds = bounds_of_points(mesh->points, mesh->vertex_count);
    fprintf(out, "$Entities\n%d %d %d %d\n", classes[0].count, classes[1].count, classes[2].count,
            classes[3].count);
    for (int d = 0; d < DIMENSIONS; d++)
        for (Index c = 0; c < classes[d].count; c++) {
            const Buckets groups = classes[d].groups;
            const Index cell = classes[d].cells.values[classes[d].cells.first[c]];
            fprintf(out, "%d ", c + 1);
            write_point(out, d == POINTS ? mesh->points[*cell_corners(mesh, d, cell)] : bounds.min,
                        " ");
            if (d != POINTS)
                write_point(out, bounds.max, " ");
            if (groups.first[c + 1] == groups.first[c] && mesh->group_count > 0)
                fputs("1 0", out); // no group; meshio wants a tag on all entities or on none
            else
                fprintf(out, "%d", groups.first[c + 1] - groups.first[c]);
            for (Index k = groups.first[c]; k < groups.first[c + 1]; k++)
                fprintf(out, " %d", groups.values[k] + 1);
            fputs(d == POINTS ? "\n" : " 0\n", out);
        }
    fputs("$EndEntities\n", out);
}

static void write_nodes(const Mesh *mesh, FILE *out) {
    const Index count = mesh->vertex_count;
    fprintf(out, "$Nodes\n1 %d 1 %d\n%d 1 0 %d\n", count, count, mesh_dimension(mesh), count);
    for (Index v = 0; v < count; v++)
        fprintf(out, "%d\n", v + 1);
    for (Index v = 0; v < count; v++)
        write_point(out, mesh->points[v], "\n");
    fputs("$EndNodes\n", out);
}

// Gmsh has a tet's last two nodes the other way round.
static void write_elements(const Mesh *mesh, const CellClasses *classes, FILE *out) {
    static const int types[DIMENSIONS][2] = {{15, 15}, {1, 8}, {2, 9}, {4, 11}};
    Index blocks = 0, total = 0, tag = 0;
    for (int d = 0; d < DIMENSIONS; d++) {
        blocks += classes[d].count;
        total += mesh->cells[d].count;
    }
    fprintf(out, "$Elements\n%d %d 1 %d\n", blocks, total, total);
    for (int d = 0; d < DIMENSIONS; d++)
        for (Index c = 0; c < classes[d].count; c++) {
            const Buckets cells = classes[d].cells;
            fprintf(out, "%d %d %d %d\n", d, c + 1, types[d][mesh->cells[d].mid_edges != NULL],
                    cells.first[c + 1] - cells.first[c]);
            for (Index k = cells.first[c]; k < cells.first[c + 1]; k++) {
                Index nodes[CURVED_TET_NODES] = {0};
                fprintf(out, "%d", ++tag);
                for (int n = 0, count = mesh_cell_nodes(mesh, d, cells.values[k], nodes); n < count;
                     n++)
                    fprintf(out, " %d", nodes[n < 8 ? n : n ^ 1] + 1);
                fputc('\n', out);
            }
        }
    fputs("$EndElements\n", out);
}

void write_gmsh(Scope *scope, const Mesh *mesh, FILE *out) {
    CellClasses classes[DIMENSIONS];
    for (int d = 0; d < DIMENSIONS; d++)
        classes[d] = classify_cells(scope, mesh, d);
    fputs("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n", out);
    if (mesh->group_count > 0)
        write_names(mesh, out);
    write_entities(mesh, classes, out);
    write_nodes(mesh, out);
    write_elements(mesh, classes, out);
}
