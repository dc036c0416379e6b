// Medit's meshes, as text (.mesh) or in binary (.meshb). The cells' references become groups.
#include "mesh/formats/labels.h"
#include "mesh/formats/readers.h"
#include "mesh/formats/typed.h"

#include <ctype.h>

enum { DIMENSION_CODE = 3, VERTICES_CODE = 4, END_CODE = 54, REFUSED = -1 };

typedef struct {
    const char *keyword;
    int code; // in binary files
    int dimension, nodes;
} Section;

static const Section SECTIONS[] = {
    {"Dimension", DIMENSION_CODE},
    {"Vertices", VERTICES_CODE},
    {"End", END_CODE},
    {"Edges", 5, SEGMENTS, 2},
    {"Triangles", 6, TRIANGLES, 3},
    {"Quadrilaterals", 7, TRIANGLES, 4},
    {"Tetrahedra", 8, TETS, 4},
    {"EdgesP2", 25, SEGMENTS, 3},
    {"TrianglesP2", 24, TRIANGLES, 6},
    {"TetrahedraP2", 30, TETS, 10},
    {"Prisms", 9, REFUSED},
    {"Hexahedra", 10, REFUSED},
    {"Pyramids", 49, REFUSED},
    {"QuadrilateralsQ2", 27, REFUSED},
    {"HexahedraQ2", 33, REFUSED},
    {"TrianglesP3", 90, REFUSED},
    {"TetrahedraP3", 96, REFUSED},
};

typedef struct {
    MeshBuilder *builder;
    Scanner *scanner;
    ValueType real, whole;
    int axes;
    Labels labels;
} Medit;

static const ValueType CODE = {SIGNED_VALUE, 4};

static Index read_count(const Medit *medit, const Section *section, int numbers) {
    return scan_check_count(medit->scanner,
                            scan_whole_value(medit->scanner, medit->whole, "a count"),
                            (size_t)numbers, section->keyword);
}

static void read_vertices(Medit *medit, const Section *section) {
    const Index count = read_count(medit, section, medit->axes + 1);
    for (Index v = 0; v < count; v++) {
        Vec3 point = vec3(0, 0, 0);
        for (int axis = 0; axis < medit->axes; axis++)
            point.at[axis] = scan_value(medit->scanner, medit->real, "a coordinate");
        scan_whole_value(medit->scanner, medit->whole, "the vertex's reference");
        builder_add_vertex(medit->builder, point, v + 1);
    }
}

static void read_cells(Medit *medit, const Section *section) {
    MeshBuilder *builder = medit->builder;
    const int dimension = section->dimension;
    const Index count = read_count(medit, section, section->nodes + 1);
    if (count > 0 && dimension == REFUSED)
        builder_refuse_cells(builder, section->keyword);
    for (Index cell = 0; cell < count; cell++) {
        Index nodes[10];
        for (int k = 0; k < section->nodes; k++)
            nodes[k] = vertex_numbered(
                medit->scanner, scan_value(medit->scanner, medit->whole, "a vertex's number"), 1,
                builder->points.count);
        const Index first = builder_cell_count(builder, dimension);
        if (dimension == TRIANGLES && section->nodes == 4)
            builder_add_polygon(builder, nodes, NULL, 4, cell + 1);
        else
            builder_add_cell(builder, dimension, nodes, section->nodes > dimension + 1, cell + 1);
        label_cells(builder, &medit->labels, dimension, first,
                    scan_whole_value(medit->scanner, medit->whole, "the cell's reference"));
    }
}

static void read_section(Medit *medit, const Section *section) {
    if (section->code == DIMENSION_CODE) {
        const int64_t axes = scan_whole_value(medit->scanner, CODE, "the dimension");
        if (axes != 2 && axes != 3)
            scan_fail(medit->scanner, "the dimension is neither 2 nor 3");
        medit->axes = (int)axes;
    } else if (section->code == VERTICES_CODE) {
        read_vertices(medit, section);
    } else {
        read_cells(medit, section);
    }
}

// The numbers of an unknown section are passed over, but none may be left of a known one.
static void read_text(Medit *medit) {
    Scanner *scanner = medit->scanner;
    scanner->has_comments = true;
    const Word first = scan_next_word(scanner);
    if (!word_is_in_any_case(first, "MeshVersionFormatted"))
        scan_fail_expected(scanner, "Medit's 'MeshVersionFormatted'", first);
    for (const Section *section = NULL; scan_to_next_word(scanner);) {
        const Word word = scan_word(scanner);
        if (section && !isalpha((unsigned char)*word.start))
            scan_fail_expected(scanner, "a keyword, after as many items as the count says", word);
        section = NULL;
        for (int s = 0; s < COUNT_OF(SECTIONS); s++)
            section = word_is_in_any_case(word, SECTIONS[s].keyword) ? &SECTIONS[s] : section;
        if (section && section->code == END_CODE)
            return;
        if (section)
            read_section(medit, section);
    }
}

// Each section tells where the next one starts. The version sets the sizes of the numbers.
static void read_binary(Medit *medit) {
    Scanner *scanner = medit->scanner;
    scan_switch_to_binary(scanner, scanner->start[0] == '\0');
    const int64_t one = scan_whole_value(scanner, CODE, "1");
    const int64_t version = scan_whole_value(scanner, CODE, "the version");
    if (one != 1 || version < 1 || version > 4)
        scan_fail(scanner, "this is no binary Medit file of versions 1 to 4");
    medit->real.size = version == 1 ? 4 : 8;
    medit->whole.size = version == 4 ? 8 : 4;
    const ValueType position = {SIGNED_VALUE, version >= 3 ? 8 : 4};
    for (int64_t code; (code = scan_whole_value(scanner, CODE, "a keyword")) != END_CODE;) {
        const int64_t next = scan_whole_value(scanner, position, "a position in the file");
        const Section *section = NULL;
        for (int s = 0; s < COUNT_OF(SECTIONS); s++)
            section = SECTIONS[s].code == code ? &SECTIONS[s] : section;
        if (section)
            read_section(medit, section);
        else if (next < scanner->at - scanner->start || next > scanner->end - scanner->start)
            scan_fail(scanner,
                      "the next section lies outside the file; it is truncated or damaged");
        else
            scanner->at = scanner->start + next;
    }
}

Mesh read_medit(MeshBuilder *builder) {
    Medit medit = {builder, builder->scanner, {REAL_VALUE, 8}, CODE, 3};
    if ((unsigned char)builder->scanner->start[0] <= 1)
        read_binary(&medit);
    else
        read_text(&medit);
    name_labels(builder, &medit.labels);
    return builder_finish(builder);
}
