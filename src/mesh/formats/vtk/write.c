// VTK's XML, with the arrays appended raw. Each group is an array of zeros and ones on the cells.
#include "mesh/curved.h"
#include "mesh/formats/vtk/grid.h"
#include "mesh/formats/writers.h"

#include <string.h>

typedef struct {
    Scope *scope;
    FILE *out;
    LIST(Bytes) arrays;
    size_t offset;
} Writing;

static void declare(Writing *writing, const char *type, const char *name, int components,
                    Bytes array) {
    fprintf(writing->out, "<DataArray type=\"%s\" Name=\"", type);
    for (const char *c = name; *c; c++)
        if (strchr("<>&\"", *c))
            fprintf(writing->out, "&#%d;", *c);
        else
            fputc(*c, writing->out);
    fprintf(writing->out, "\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%zu\"/>\n",
            components, writing->offset);
    *APPEND(writing->scope, writing->arrays) = array;
    writing->offset += sizeof(uint64_t) + array.size;
}

// Those of the lowest dimension come first.
static void declare_cells(Writing *writing, const Mesh *mesh, size_t total) {
    static const char kinds[DIMENSIONS][2] = {{VTK_VERTEX, VTK_VERTEX},
                                              {VTK_LINE, VTK_QUADRATIC_EDGE},
                                              {VTK_TRIANGLE, VTK_QUADRATIC_TRIANGLE},
                                              {VTK_TETRA, VTK_QUADRATIC_TETRA}};
    Index *nodes = NEW_RAW(writing->scope, Index, CURVED_TET_NODES * total);
    int64_t *ends = NEW(writing->scope, int64_t, total), end = 0;
    char *types = NEW(writing->scope, char, total);
    for (int d = 0, at = 0; d < DIMENSIONS; d++)
        for (Index cell = 0; cell < mesh->cells[d].count; cell++, at++) {
            ends[at] = end += stored_nodes(mesh, d, cell, nodes + end);
            types[at] = kinds[d][mesh->cells[d].mid_edges != NULL];
        }
    declare(writing, "Int32", "connectivity", 1,
            (Bytes){(const char *)nodes, (size_t)end * sizeof *nodes});
    declare(writing, "Int64", "offsets", 1, (Bytes){(const char *)ends, total * sizeof *ends});
    declare(writing, "UInt8", "types", 1, (Bytes){types, total});
}

static void declare_group(Writing *writing, const Mesh *mesh, const Group *group, size_t total) {
    char *mask = NEW(writing->scope, char, total);
    for (int d = 0, first = 0; d < DIMENSIONS; first += mesh->cells[d++].count)
        for (Index k = 0; k < group->count[d]; k++)
            mask[first + group->cells[d][k]] = 1;
    declare(writing, "UInt8", group->name, 1, (Bytes){mask, total});
}

void write_vtu(Scope *scope, const Mesh *mesh, FILE *out) {
    size_t total = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        total += (size_t)mesh->cells[d].count;
    Writing writing = {scope, out};
    fprintf(out,
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
            "byte_order=\"%sEndian\" header_type=\"UInt64\">\n<UnstructuredGrid>\n"
            "<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%zu\">\n<Points>\n",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little", mesh->vertex_count, total);
    declare(&writing, "Float64", "Points", 3,
            (Bytes){(const char *)mesh->points, (size_t)mesh->vertex_count * sizeof(Vec3)});
    fputs("</Points>\n<Cells>\n", out);
    declare_cells(&writing, mesh, total);
    fputs("</Cells>\n<CellData>\n", out);
    for (int g = 0; g < mesh->group_count; g++)
        declare_group(&writing, mesh, &mesh->groups[g], total);
    fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", out);
    for (Index k = 0; k < writing.arrays.count; k++) {
        const Bytes array = writing.arrays.items[k];
        fwrite(&(uint64_t){array.size}, sizeof(uint64_t), 1, out);
        fwrite(array.data, 1, array.size, out);
    }
    fputs("\n</AppendedData>\n</VTKFile>\n", out);
}
