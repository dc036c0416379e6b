// VTK's XML, with the arrays appended raw. Each group is an array of zeros and ones on the cells.
#include "mesh/curved.h"
#include "mesh/formats/vtk/grid.h"
#include "mesh/formats/writers.h"

#include <string.h>

typedef struct {
    const char *section, *type, *name;
    int components;
    Bytes bytes;
} Array;

typedef struct {
    Scope *scope;
    const char *section; // of the arrays that are declared next
    LIST(Array) arrays;
    size_t size;
} Writing;

static void declare(Writing *writing, const char *type, const char *name, int components,
                    Bytes bytes) {
    *APPEND(writing->scope, writing->arrays) =
        (Array){writing->section, type, name, components, bytes};
    writing->size += sizeof(uint64_t) + bytes.size;
}

static void write_tag(const Array *array, size_t offset, FILE *out) {
    fprintf(out, "<DataArray type=\"%s\" Name=\"", array->type);
    for (const char *c = array->name; *c; c++)
        if (strchr("<>&\"", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
    fprintf(out, "\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%zu\"/>\n",
            array->components, offset);
}

// The last array comes first in the data. meshio changes the offsets one by one as it reads, and
// would otherwise take an array that it has done for one that is to come.
static void write_arrays(const Writing *writing, FILE *out) {
    const Array *arrays = writing->arrays.items;
    const Index last = writing->arrays.count - 1;
    size_t offset = writing->size;
    for (Index k = 0; k <= last; k++) {
        if (k == 0 || arrays[k].section != arrays[k - 1].section)
            fprintf(out, "<%s>\n", arrays[k].section);
        offset -= sizeof(uint64_t) + arrays[k].bytes.size;
        write_tag(&arrays[k], offset, out);
        if (k == last || arrays[k].section != arrays[k + 1].section)
            fprintf(out, "</%s>\n", arrays[k].section);
    }
    fputs("</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", out);
    for (Index k = last; k >= 0; k--) {
        fwrite(&(uint64_t){arrays[k].bytes.size}, sizeof(uint64_t), 1, out);
        fwrite(arrays[k].bytes.data, 1, arrays[k].bytes.size, out);
    }
    fputs("\n</AppendedData>\n</VTKFile>\n", out);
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
            ends[at] = end += mesh_cell_nodes(mesh, d, cell, nodes + end);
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

static void declare_fields(Writing *writing, VtuFields fields, size_t count) {
    for (Index k = 0; k < fields.count; k++) {
        const VtuField field = fields.items[k];
        if (field.values)
            declare(writing, "Float64", field.name, 1,
                    (Bytes){(const char *)field.values, count * sizeof *field.values});
        else
            declare(writing, "UInt8", field.name, 1, (Bytes){(const char *)field.mask, count});
    }
}

void write_vtu_with_fields(Scope *scope, const Mesh *mesh, VtuFields on_vertices,
                           VtuFields on_cells, FILE *out) {
    size_t total = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        total += (size_t)mesh->cells[d].count;
    Writing writing = {scope, "Points"};
    fprintf(out,
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
            "byte_order=\"%sEndian\" header_type=\"UInt64\">\n<UnstructuredGrid>\n"
            "<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%zu\">\n",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little", mesh->vertex_count, total);
    declare(&writing, "Float64", "Points", 3,
            (Bytes){(const char *)mesh->points, (size_t)mesh->vertex_count * sizeof(Vec3)});
    writing.section = "Cells";
    declare_cells(&writing, mesh, total);
    writing.section = "PointData";
    declare_fields(&writing, on_vertices, (size_t)mesh->vertex_count);
    writing.section = "CellData";
    declare_fields(&writing, on_cells, total);
    for (int g = 0; g < mesh->group_count; g++)
        declare_group(&writing, mesh, &mesh->groups[g], total);
    write_arrays(&writing, out);
}

void write_vtu(Scope *scope, const Mesh *mesh, FILE *out) {
    write_vtu_with_fields(scope, mesh, (VtuFields){0}, (VtuFields){0}, out);
}
