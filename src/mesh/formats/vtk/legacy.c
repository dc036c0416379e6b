// VTK's legacy files up to version 5.1, as text or in binary: unstructured grids and polygonal
// data.
#include "mesh/formats/readers.h"
#include "mesh/formats/vtk/grid.h"

static const ValueType INT = {SIGNED_VALUE, 4}, BYTE = {UNSIGNED_VALUE, 1};

typedef LIST(double) Values;

typedef struct {
    Scanner *scanner;
    bool is_binary, has_offsets;
    Values connectivity, ends, types;
    VtkGrid grid;
    int64_t tuples; // of the attributes that follow
    bool on_cells;
} Legacy;

// Passes the next word if it is this one.
static bool accept(Scanner *scanner, const char *keyword) {
    Scanner ahead = *scanner;
    if (!word_is_in_any_case(scan_next_word(&ahead), keyword))
        return false;
    *scanner = ahead;
    return true;
}

static int64_t read_count(Scanner *scanner) {
    const int64_t count = scan_integer(scanner, "a count");
    if (count < 0 || count > INT32_MAX)
        scan_check_count(scanner, count, 1, "items"); // which fails
    return count;
}

// It ends at an empty line.
static void pass_metadata(Scanner *scanner) {
    if (!accept(scanner, "METADATA"))
        return;
    do
        scan_skip_line(scanner);
    while (!scan_at_line_end(scanner));
}

// The values start in the next line.
static VtkArray read_array(const Legacy *legacy, const char *name, ValueType type, int64_t count) {
    Scanner *scanner = legacy->scanner;
    if (legacy->is_binary) {
        scan_skip_line(scanner);
        scan_switch_to_binary(scanner, true);
    }
    const VtkArray array = vtk_scan_array(scanner, name, type, count);
    scanner->is_binary = false;
    pass_metadata(scanner);
    return array;
}

static ValueType read_type(Scanner *scanner) {
    return value_type_named(scanner, scan_word(scanner));
}

static VtkArray read_named_array(const Legacy *legacy, const char *keyword, int64_t count) {
    if (!accept(legacy->scanner, keyword))
        scan_fail_expected(legacy->scanner, keyword, scan_next_word(legacy->scanner));
    return read_array(legacy, keyword, read_type(legacy->scanner), count);
}

// From version 5 on there are offsets. Before it, each cell's size comes before its nodes.
static void read_cells(Legacy *legacy, int type) {
    Scanner *scanner = legacy->scanner;
    Scope *scope = scanner->scope;
    const int64_t count = read_count(scanner), size = read_count(scanner);
    const Index base = legacy->connectivity.count;
    if (legacy->has_offsets) {
        const VtkArray offsets = read_named_array(legacy, "OFFSETS", count);
        const VtkArray nodes = read_named_array(legacy, "CONNECTIVITY", size);
        for (Index k = 1; k < offsets.count; k++)
            *APPEND(scope, legacy->ends) = base + offsets.values[k];
        for (Index k = 0; k < nodes.count; k++)
            *APPEND(scope, legacy->connectivity) = nodes.values[k];
    } else {
        const VtkArray cells = read_array(legacy, "the cells", INT, size);
        for (Index at = 0; at < cells.count;) {
            const double nodes = cells.values[at++];
            if (!(nodes >= 0 && nodes <= cells.count - at))
                scan_fail(scanner,
                          "a cell has %g nodes, which the list cannot hold; the file is damaged",
                          nodes);
            for (Index k = 0; k < (Index)nodes; k++)
                *APPEND(scope, legacy->connectivity) = cells.values[at++];
            *APPEND(scope, legacy->ends) = legacy->connectivity.count;
        }
    }
    while (type != 0 && legacy->types.count < legacy->ends.count)
        *APPEND(scope, legacy->types) = type;
}

static void read_attribute(Legacy *legacy, Word name, ValueType type, int64_t components,
                           int64_t tuples) {
    Scope *scope = legacy->scanner->scope;
    const VtkArray array = read_array(legacy, word_text(scope, name), type, components * tuples);
    if (legacy->on_cells && components == 1 && type.kind != REAL_VALUE)
        *APPEND(scope, legacy->grid.marks) = array;
}

static void read_scalars(Legacy *legacy) {
    Scanner *scanner = legacy->scanner;
    const Word name = scan_word(scanner);
    const ValueType type = read_type(scanner);
    const int64_t components = scan_at_line_end(scanner) ? 1 : read_count(scanner);
    if (accept(scanner, "LOOKUP_TABLE"))
        scan_word(scanner);
    read_attribute(legacy, name, type, components, legacy->tuples);
}

// As text each has a line. In binary its length comes first, in as many bytes as the two highest
// bits say.
static void pass_strings(const Legacy *legacy, int64_t count) {
    Scanner *scanner = legacy->scanner;
    scan_skip_line(scanner);
    scan_check_count(scanner, count, 1, "strings");
    for (int64_t k = 0; k < count && !legacy->is_binary; k++)
        scan_skip_line(scanner);
    for (int64_t k = 0; k < count && legacy->is_binary; k++) {
        uint8_t byte;
        scan_binary(scanner, &byte, 1, "a string");
        uint64_t length = byte & 0x3F;
        for (int more = (8 >> (byte >> 6)) - 1; more > 0; more--) {
            scan_binary(scanner, &byte, 1, "a string");
            length = length << 8 | byte;
        }
        scanner->at += scan_check_count(scanner, (int64_t)length, 1, "bytes of a string");
    }
    pass_metadata(scanner);
}

// It may start with a #, but then has no blank after it.
static Word read_array_name(Scanner *scanner) {
    scanner->has_comment_lines = false;
    Word name = scan_next_word(scanner);
    for (; word_is(name, "#"); name = scan_next_word(scanner))
        scan_skip_line(scanner);
    scanner->has_comment_lines = true;
    return name;
}

static void read_field(Legacy *legacy) {
    Scanner *scanner = legacy->scanner;
    scan_word(scanner);
    for (int64_t left = read_count(scanner); left > 0; left--) {
        const Word name = read_array_name(scanner);
        if (word_is(name, "NULL_ARRAY"))
            continue;
        const int64_t components = read_count(scanner), tuples = read_count(scanner);
        if (accept(scanner, "string"))
            pass_strings(legacy, components * tuples);
        else
            read_attribute(legacy, name, read_type(scanner), components, tuples);
    }
}

// False if the keyword is none of these.
static bool pass_attribute(Legacy *legacy, Word keyword) {
    static const struct {
        const char *keyword;
        int components; // 0 if the file says
    } kinds[] = {
        {"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},    {"TENSORS6", 6},
        {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}, {"TEXTURE_COORDINATES", 0}};
    Scanner *scanner = legacy->scanner;
    const bool is_table = word_is_in_any_case(keyword, "LOOKUP_TABLE");
    if (is_table || word_is_in_any_case(keyword, "COLOR_SCALARS")) {
        scan_word(scanner);
        read_array(legacy, "colours", BYTE, read_count(scanner) * (is_table ? 4 : legacy->tuples));
        return true;
    }
    for (int k = 0; k < COUNT_OF(kinds); k++)
        if (word_is_in_any_case(keyword, kinds[k].keyword)) {
            scan_word(scanner);
            const int64_t components =
                kinds[k].components ? kinds[k].components : read_count(scanner);
            read_array(legacy, kinds[k].keyword, read_type(scanner), components * legacy->tuples);
            return true;
        }
    return false;
}

static void read_section(Legacy *legacy, Word keyword) {
    static const char *const lists[] = {
        "CELLS", [VTK_POLY_VERTEX] = "VERTICES", [VTK_POLY_LINE] = "LINES",
        [VTK_TRIANGLE_STRIP] = "TRIANGLE_STRIPS", [VTK_POLYGON] = "POLYGONS"};
    Scanner *scanner = legacy->scanner;
    for (int type = 0; type < COUNT_OF(lists); type++)
        if (lists[type] && word_is_in_any_case(keyword, lists[type])) {
            read_cells(legacy, type);
            return;
        }
    if (word_is_in_any_case(keyword, "POINTS")) {
        const int64_t count = read_count(scanner);
        legacy->grid.points = read_array(legacy, "the points", read_type(scanner), 3 * count);
    } else if (word_is_in_any_case(keyword, "CELL_TYPES")) {
        legacy->grid.types = read_array(legacy, "the cells' types", INT, read_count(scanner));
    } else if (word_is_in_any_case(keyword, "CELL_DATA") ||
               word_is_in_any_case(keyword, "POINT_DATA")) {
        legacy->on_cells = word_is_in_any_case(keyword, "CELL_DATA");
        legacy->tuples = read_count(scanner);
    } else if (word_is_in_any_case(keyword, "SCALARS")) {
        read_scalars(legacy);
    } else if (word_is_in_any_case(keyword, "FIELD")) {
        read_field(legacy);
    } else if (!pass_attribute(legacy, keyword)) {
        scan_fail_expected(scanner, "a keyword of VTK's, such as POINTS", keyword);
    }
}

// The second line is a title, and may be empty.
static void read_header(Legacy *legacy) {
    Scanner *scanner = legacy->scanner;
    if (!accept(scanner, "#") || !accept(scanner, "vtk") || !accept(scanner, "DataFile") ||
        !accept(scanner, "Version"))
        scan_fail_expected(scanner, "'# vtk DataFile Version'", scan_next_word(scanner));
    legacy->has_offsets = scan_real(scanner, "the version") >= 5;
    scanner->has_comment_lines = true;
    scan_skip_line(scanner);
    do {
        scan_skip_line(scanner);
        legacy->is_binary = accept(scanner, "BINARY");
    } while (!legacy->is_binary && !accept(scanner, "ASCII") && scan_to_next_word(scanner));
    if (!accept(scanner, "DATASET"))
        scan_fail_expected(scanner, "ASCII or BINARY, and then DATASET", scan_next_word(scanner));
    if (!accept(scanner, "UNSTRUCTURED_GRID") && !accept(scanner, "POLYDATA"))
        scan_fail(scanner,
                  "a dataset of the kind '%s' is not supported; save an unstructured grid of "
                  "tets or triangles",
                  word_excerpt(scanner->scope, scan_next_word(scanner)));
}

static VtkArray array_of(Values values) {
    return (VtkArray){.count = values.count, values.items};
}

Mesh read_vtk(MeshBuilder *builder) {
    Scanner *scanner = builder->scanner;
    Legacy legacy = {scanner};
    read_header(&legacy);
    while (scan_to_next_word(scanner))
        read_section(&legacy, scan_word(scanner));
    legacy.grid.connectivity = array_of(legacy.connectivity);
    legacy.grid.ends = array_of(legacy.ends);
    if (legacy.types.count > 0)
        legacy.grid.types = array_of(legacy.types);
    scanner->line = 0;
    vtk_add_grid(builder, &legacy.grid);
    return builder_finish(builder);
}
