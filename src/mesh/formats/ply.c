// PLY, as text or in binary: its vertices, faces and edges, with texture coordinates.
#include "mesh/formats/readers.h"
#include "mesh/formats/typed.h"

typedef enum { X, Y, Z, U, V, FROM, TO, CORNERS, TEXTURE, UNUSED } Meaning;

static const struct {
    const char *element, *name;
    Meaning meaning;
} MEANINGS[] = {
    {"vertex", "x", X},
    {"vertex", "y", Y},
    {"vertex", "z", Z},
    {"vertex", "s", U},
    {"vertex", "t", V},
    {"vertex", "u", U},
    {"vertex", "v", V},
    {"vertex", "texture_u", U},
    {"vertex", "texture_v", V},
    {"edge", "vertex1", FROM},
    {"edge", "vertex2", TO},
    {"face", "vertex_indices", CORNERS},
    {"face", "vertex_index", CORNERS},
    {"face", "texcoord", TEXTURE},
};

typedef struct {
    Meaning meaning;
    bool is_list;
    ValueType count_type, type;
} Property;

typedef struct {
    Word name;
    int64_t count;
    LIST(Property) properties;
    bool has[UNUSED + 1];
} Element;

typedef struct {
    MeshBuilder *builder;
    Scanner *scanner;
    LIST(Element) elements;
    LIST(Vec3) vertex_uv;
    // Of the current item.
    double values[UNUSED + 1];
    LIST(Index) corners;
    LIST(double) texture;
    LIST(Vec3) corner_uv;
} Ply;

static void read_property(Ply *ply) {
    Scanner *scanner = ply->scanner;
    if (ply->elements.count == 0)
        scan_fail(scanner, "a property comes before any element");
    Element *element = &ply->elements.items[ply->elements.count - 1];
    Property property = {UNUSED};
    Word type = scan_word(scanner);
    if ((property.is_list = word_is(type, "list"))) {
        property.count_type = value_type_named(scanner, scan_word(scanner));
        type = scan_word(scanner);
    }
    property.type = value_type_named(scanner, type);
    const Word name = scan_word(scanner);
    for (int m = 0; m < COUNT_OF(MEANINGS); m++)
        if (word_is(element->name, MEANINGS[m].element) && word_is(name, MEANINGS[m].name) &&
            property.is_list == (MEANINGS[m].meaning >= CORNERS))
            property.meaning = MEANINGS[m].meaning;
    element->has[property.meaning] = true;
    *APPEND(scanner->scope, element->properties) = property;
}

static void read_header(Ply *ply) {
    Scanner *scanner = ply->scanner;
    Word format = {0};
    Word word = scan_next_word(scanner);
    if (!word_is(word, "ply"))
        scan_fail_expected(scanner, "'ply'", word);
    while (!word_is(word, "end_header")) {
        if (!scan_to_next_word(scanner))
            scan_fail_expected(scanner, "'end_header'", (Word){0});
        word = scan_word(scanner);
        if (word_is(word, "format")) {
            format = scan_word(scanner);
        } else if (word_is(word, "element")) {
            Element *element = APPEND(scanner->scope, ply->elements);
            element->name = scan_word(scanner);
            element->count = scan_integer(scanner, "the number of items");
        } else if (word_is(word, "property")) {
            read_property(ply);
        }
        scan_rest_of_line(scanner);
    }
    const bool is_big_endian = word_is(format, "binary_big_endian");
    if (word_is(format, "ascii"))
        return;
    if (!is_big_endian && !word_is(format, "binary_little_endian"))
        scan_fail(scanner,
                  "the header names no format: ascii, binary_little_endian or binary_big_endian");
    scan_skip_line(scanner);
    scan_switch_to_binary(scanner, is_big_endian);
}

static void read_list(Ply *ply, const Property *property) {
    Scanner *scanner = ply->scanner;
    const Index count = scan_check_count(
        scanner, scan_whole_value(scanner, property->count_type, "the length of a list"),
        least_bytes_of(scanner, property->type), "numbers in a list");
    for (Index k = 0; k < count; k++) {
        const double value = scan_value(scanner, property->type, "a number of a list");
        if (property->meaning == CORNERS)
            *APPEND(scanner->scope, ply->corners) =
                vertex_numbered(scanner, value, 0, ply->builder->points.count);
        if (property->meaning == TEXTURE)
            *APPEND(scanner->scope, ply->texture) = value;
    }
}

static void add_face(Ply *ply, Index number) {
    Scope *scope = ply->scanner->scope;
    const Index count = ply->corners.count;
    if (count < 3)
        scan_fail(ply->scanner, "the face has %d of at least 3 vertices", count);
    ply->corner_uv.count = 0;
    for (Index k = 0; k < count; k++) {
        if (ply->texture.count == 2 * count)
            *APPEND(scope, ply->corner_uv) =
                vec3(ply->texture.items[2 * k], ply->texture.items[2 * k + 1], 0);
        else if (ply->corners.items[k] < ply->vertex_uv.count)
            *APPEND(scope, ply->corner_uv) = ply->vertex_uv.items[ply->corners.items[k]];
        if (ply->corner_uv.count > k && !is_finite(ply->corner_uv.items[k]))
            scan_fail(ply->scanner,
                      "a texture coordinate is NaN or infinite; export the mesh again");
    }
    builder_add_polygon(ply->builder, ply->corners.items,
                        ply->corner_uv.count == count ? ply->corner_uv.items : NULL, count, number);
}

static void add_item(Ply *ply, const Element *element, Index number) {
    const double *values = ply->values;
    MeshBuilder *builder = ply->builder;
    if (element->has[X]) {
        builder_add_vertex(builder, vec3(values[X], values[Y], values[Z]), number);
        if (element->has[U] && element->has[V])
            *APPEND(ply->scanner->scope, ply->vertex_uv) = vec3(values[U], values[V], 0);
    } else if (element->has[CORNERS]) {
        add_face(ply, number);
    } else if (element->has[FROM] && element->has[TO]) {
        const Index ends[] = {vertex_numbered(ply->scanner, values[FROM], 0, builder->points.count),
                              vertex_numbered(ply->scanner, values[TO], 0, builder->points.count)};
        builder_add_cell(builder, SEGMENTS, ends, false, number);
    }
}

static void read_element(Ply *ply, const Element *element) {
    Scanner *scanner = ply->scanner;
    if (element->properties.count == 0)
        return;
    if (word_is(element->name, "face") && element->count > 0 && !element->has[CORNERS])
        scan_fail(scanner, "the header gives the faces no list 'vertex_indices'");
    const Index count = scan_check_count(
        scanner, element->count, (size_t)element->properties.count,
        scope_format(scanner->scope, "items of '%s'", word_excerpt(scanner->scope, element->name)));
    for (Index number = 0; number < count; number++) {
        ply->corners.count = ply->texture.count = 0;
        for (Index p = 0; p < element->properties.count; p++) {
            const Property *property = &element->properties.items[p];
            if (property->is_list)
                read_list(ply, property);
            else
                ply->values[property->meaning] = scan_value(scanner, property->type, "a number");
        }
        if (!scanner->is_binary)
            scan_require_line_end(scanner, "the properties that the header lists");
        add_item(ply, element, number);
    }
}

Mesh read_ply(MeshBuilder *builder) {
    Ply ply = {builder, builder->scanner};
    ply.scanner->has_comment_lines = true;
    read_header(&ply);
    for (Index e = 0; e < ply.elements.count; e++)
        read_element(&ply, &ply.elements.items[e]);
    if (!ply.scanner->is_binary && scan_to_next_word(ply.scanner))
        scan_fail_expected(ply.scanner, "no more items than the header counts",
                           scan_word(ply.scanner));
    return builder_finish(builder);
}
