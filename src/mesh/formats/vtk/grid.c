#include "mesh/formats/vtk/grid.h"

#include "mesh/formats/id_map.h"

VtkArray vtk_scan_array(Scanner *scanner, const char *name, ValueType type, int64_t count) {
    const char *what = scope_format(scanner->scope, "numbers of %s", name);
    const size_t left = (size_t)(scanner->end - scanner->at);
    if (count < 0 || count > INT32_MAX || (size_t)count > left / least_bytes_of(scanner, type))
        scan_check_count(scanner, count, least_bytes_of(scanner, type), what); // which fails
    const VtkArray array = {name, type, (Index)count, NEW_RAW(scanner->scope, double, count)};
    for (Index k = 0; k < array.count; k++)
        array.values[k] = scan_value(scanner, type, what);
    return array;
}

// The cells of the builder that one of VTK's has become.
typedef struct {
    int dimension;
    Index first, count;
} Made;

static int dimension_of(const MeshBuilder *builder, double type) {
    switch (type >= 0 && type < 256 ? (int)type : 0) {
    case VTK_VERTEX:
    case VTK_POLY_VERTEX:
        return POINTS;
    case VTK_LINE:
    case VTK_POLY_LINE:
    case VTK_QUADRATIC_EDGE:
    case VTK_LAGRANGE_CURVE:
        return SEGMENTS;
    case VTK_TRIANGLE:
    case VTK_TRIANGLE_STRIP:
    case VTK_POLYGON:
    case VTK_PIXEL:
    case VTK_QUAD:
    case VTK_QUADRATIC_TRIANGLE:
    case VTK_LAGRANGE_TRIANGLE:
        return TRIANGLES;
    case VTK_TETRA:
    case VTK_QUADRATIC_TETRA:
    case VTK_LAGRANGE_TETRAHEDRON:
        return TETS;
    default:
        builder_refuse_cells(
            builder, scope_format(builder->scanner->scope, "%s (VTK's type %g)",
                                  type == 11 || type == 12 ? "hexahedra" : "these cells", type));
    }
}

static void add_cell(MeshBuilder *builder, VtkCellType type, int dimension, const Index *nodes,
                     Index count, GlobalId id) {
    const int corners = dimension + 1;
    if (type == VTK_POLY_VERTEX || type == VTK_POLY_LINE) {
        for (Index k = 0; k + dimension < count; k++)
            builder_add_cell(builder, dimension, nodes + k, false, id);
    } else if (type == VTK_TRIANGLE_STRIP) {
        for (Index k = 0; k + 2 < count; k++)
            if (nodes[k] != nodes[k + 1] && nodes[k + 1] != nodes[k + 2] &&
                nodes[k] != nodes[k + 2])
                builder_add_cell(builder, TRIANGLES,
                                 (Index[]){nodes[k + k % 2], nodes[k + 1 - k % 2], nodes[k + 2]},
                                 false, id);
    } else if (type == VTK_PIXEL && count == 4) {
        builder_add_polygon(builder, (Index[]){nodes[0], nodes[1], nodes[3], nodes[2]}, NULL, 4,
                            id);
    } else if ((type == VTK_POLYGON || type == VTK_QUAD) && count >= 3) {
        builder_add_polygon(builder, nodes, NULL, count, id);
    } else if (count == corners || count == corners + mid_edge_count(dimension)) {
        builder_add_cell(builder, dimension, nodes, count > corners, id);
    } else {
        builder_refuse_cells(builder, scope_format(builder->scanner->scope,
                                                   "%ss of %d nodes, as cell %d is,",
                                                   cell_name(dimension), count, (Index)id));
    }
}

static const Made *add_cells(MeshBuilder *builder, const VtkGrid *grid, Index first_vertex) {
    const Scanner *scanner = builder->scanner;
    const VtkArray *connectivity = &grid->connectivity;
    if (grid->types.count != grid->ends.count)
        scan_fail(scanner, "the file has %d cells, but %d types for them", grid->ends.count,
                  grid->types.count);
    Index *nodes = NEW(scanner->scope, Index, connectivity->count);
    for (Index k = 0; k < connectivity->count; k++)
        nodes[k] = first_vertex +
                   vertex_numbered(scanner, connectivity->values[k], 0, grid->points.count / 3);
    Made *made = NEW(scanner->scope, Made, grid->ends.count);
    for (Index cell = 0, begin = 0; cell < grid->ends.count; cell++) {
        const double end = grid->ends.values[cell];
        if (!(end >= begin && end <= connectivity->count))
            scan_fail(scanner,
                      "the offset of cell %d is %g, outside the connectivity; the file is damaged",
                      cell, end);
        const int dimension = dimension_of(builder, grid->types.values[cell]);
        const Index first = builder_cell_count(builder, dimension);
        add_cell(builder, (VtkCellType)grid->types.values[cell], dimension, nodes + begin,
                 (Index)end - begin, cell);
        made[cell] = (Made){dimension, first, builder_cell_count(builder, dimension) - first};
        begin = (Index)end;
    }
    return made;
}

static void add_groups(MeshBuilder *builder, const VtkArray *marks, const Made *made) {
    Scope *scope = builder->scanner->scope;
    IdMap places = {0};
    LIST(double) values = {0};
    bool is_mask = marks->type.size == 1;
    for (Index cell = 0; cell < marks->count; cell++) {
        const double value = marks->values[cell];
        if (!(fabs(value) <= 0x1p53) || values.count > LIMIT_VTK_GROUPS)
            return;
        is_mask &= value == 0 || value == 1;
        if (id_map_insert(scope, &places, (GlobalId)value, values.count))
            *APPEND(scope, values) = value;
    }
    const int first = builder->group_names.count;
    for (Index k = 0; k < (is_mask ? 1 : values.count); k++)
        builder_add_group(builder,
                          is_mask ? marks->name
                                  : scope_format(scope, "%s_%.0f", marks->name, values.items[k]));
    for (Index cell = 0; cell < marks->count; cell++)
        if (!is_mask || marks->values[cell] != 0)
            builder_join_cells(
                builder,
                first + (is_mask ? 0 : id_map_find(&places, (GlobalId)marks->values[cell])),
                made[cell].dimension, made[cell].first, made[cell].count);
}

void vtk_add_grid(MeshBuilder *builder, const VtkGrid *grid) {
    const Index first_vertex = builder->points.count;
    const double *at = grid->points.values;
    for (Index v = 0; v < grid->points.count / 3; v++)
        builder_add_vertex(builder, vec3(at[3 * v], at[3 * v + 1], at[3 * v + 2]),
                           first_vertex + v);
    const Made *made = add_cells(builder, grid, first_vertex);
    for (Index m = 0; m < grid->marks.count; m++)
        if (grid->marks.items[m].count == grid->ends.count)
            add_groups(builder, &grid->marks.items[m], made);
}
