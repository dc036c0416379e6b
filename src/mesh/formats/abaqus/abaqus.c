// Abaqus and CalculiX decks: nodes, elements, parts and their instances. Materials, steps and all
// else are passed over.
#include "mesh/formats/abaqus/model.h"
#include "mesh/formats/readers.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *prefix; // of the type's name, which only letters may follow
    int dimension, nodes;
} ElementType;

static const ElementType TYPES[] = {
    {"C3D4", TETS, 4},
    {"C3D10", TETS, 10},
    {"DC3D4", TETS, 4},
    {"DC3D10", TETS, 10},
    {"S3", TRIANGLES, 3},
    {"STRI3", TRIANGLES, 3},
    {"M3D3", TRIANGLES, 3},
    {"R3D3", TRIANGLES, 3},
    {"SFM3D3", TRIANGLES, 3},
    {"CPS3", TRIANGLES, 3},
    {"CPE3", TRIANGLES, 3},
    {"S6", TRIANGLES, 6},
    {"STRI65", TRIANGLES, 6},
    {"M3D6", TRIANGLES, 6},
    {"CPS6", TRIANGLES, 6},
    {"CPE6", TRIANGLES, 6},
    {"S4", TRIANGLES, 4},
    {"S4R5", TRIANGLES, 4},
    {"M3D4", TRIANGLES, 4},
    {"R3D4", TRIANGLES, 4},
    {"SFM3D4", TRIANGLES, 4},
    {"CPS4", TRIANGLES, 4},
    {"CPE4", TRIANGLES, 4},
    {"CAX4", TRIANGLES, 4},
    {"T3D2", SEGMENTS, 2},
    {"T2D2", SEGMENTS, 2},
    {"B31", SEGMENTS, 2},
    {"B21", SEGMENTS, 2},
    {"B33", SEGMENTS, 2},
    {"T3D3", SEGMENTS, 3},
    {"B32", SEGMENTS, 3},
    {"B22", SEGMENTS, 3},
    {"MASS"},
    {"ROTARYI"},
    {"SPRING"},
    {"SPRING1"},
    {"SPRING2"},
    {"DASHPOT"},
    {"DASHPOT1"},
    {"DASHPOT2"},
    {"GAP"},
    {"CONN3D2"},
    {"DCOUP3D"},
};

// They would make or move nodes and elements.
static const char *const REFUSED[] = {"*NGEN",  "*NFILL",  "*NCOPY", "*NMAP",
                                      "*ELGEN", "*ELCOPY", "*IMPORT"};

// The lines from `begin` up to `end`.
typedef struct {
    Index begin, end;
} Lines;

typedef LIST(Lines) Stretches;

static const ElementType *element_type(const Inp *inp, Word name) {
    for (const ElementType *type = TYPES; type < TYPES + COUNT_OF(TYPES); type++) {
        size_t length = strlen(type->prefix);
        if (length > name.length || strncasecmp(name.start, type->prefix, length) != 0)
            continue;
        while (length < name.length && isalpha((unsigned char)name.start[length]))
            length++;
        if (length == name.length)
            return type;
    }
    Scope *scope = inp->deck.scanner->scope;
    builder_refuse_cells(inp->builder,
                         scope_format(scope, "elements of the type %s", word_excerpt(scope, name)));
}

// The set that the keyword puts its data in, or NOT_FOUND.
static Index own_set(Inp *inp, Index instance, Index line, SetKind kind) {
    Word name;
    return find_parameter(&inp->deck, line, kind == NODE_SET ? "NSET" : "ELSET", &name) &&
                   name.length > 0
               ? set_named(inp, kind, instance, name)
               : NOT_FOUND;
}

static void give_label(Inp *inp, Index instance, SetKind kind, int64_t label, Index index,
                       Index set) {
    if (!id_map_insert(inp->deck.scanner->scope, &inp->instances.items[instance].labels[kind],
                       label, index))
        scan_fail(inp->deck.scanner, "%s %" PRId64 " is defined twice; renumber one",
                  kind == NODE_SET ? "node" : "element", label);
    *APPEND(inp->deck.scanner->scope, inp->instances.items[instance].listed[kind]) = label;
    if (set != NOT_FOUND)
        set_add(inp, set, index);
}

static Vec3 take_point(const Deck *deck, Word *rest) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = field_real(deck, take_field(rest), "a coordinate");
    return point;
}

static void read_nodes(Inp *inp, Index instance, Index line, const Transform *placement) {
    const Deck *deck = &inp->deck;
    Word system;
    if (find_parameter(deck, line, "SYSTEM", &system) && !word_is_in_any_case(system, "R"))
        scan_fail(deck->scanner,
                  "cylindrical and spherical coordinates are not supported; write x, y, z");
    const Index set = own_set(inp, instance, line, NODE_SET);
    EACH_DATA_LINE (data, deck, line) {
        Word rest = deck_visit(deck, data);
        const int64_t label =
            field_integer(deck, take_field(&rest), "a node's label, and then a comma");
        const Vec3 point = transform_point(placement, take_point(deck, &rest));
        give_label(inp, instance, NODE_SET, label, builder_add_vertex(inp->builder, point, label),
                   set);
    }
}

// An element may go on in the next lines. Gives its last one.
static Index take_nodes(const Inp *inp, Index instance, Index data, Word rest, int count,
                        Index *nodes) {
    const Deck *deck = &inp->deck;
    for (int k = 0; k < count; k++) {
        if (rest.length == 0 && is_data_line(deck, data + 1))
            rest = deck_visit(deck, ++data);
        const int64_t label =
            field_integer(deck, take_field(&rest), "the label of an element's node");
        if ((nodes[k] = id_map_find(&inp->instances.items[instance].labels[NODE_SET], label)) ==
            NOT_FOUND)
            scan_fail(deck->scanner, "the element has node %" PRId64 ", which is not defined",
                      label);
    }
    return data;
}

static void read_elements(Inp *inp, Index instance, Index line) {
    MeshBuilder *builder = inp->builder;
    const Deck *deck = &inp->deck;
    const ElementType *type = element_type(inp, require_parameter(deck, line, "TYPE"));
    const Index set = own_set(inp, instance, line, ELEMENT_SET);
    const int dimension = type->dimension;
    EACH_DATA_LINE (data, deck, line) {
        Word rest = deck_visit(deck, data);
        const int64_t label =
            field_integer(deck, take_field(&rest), "an element's label, and then a comma");
        Index nodes[10] = {0};
        data = take_nodes(inp, instance, data, rest, type->nodes, nodes);
        const Index first = builder_cell_count(builder, dimension);
        if (dimension == TRIANGLES && type->nodes == 4)
            builder_add_polygon(builder, nodes, NULL, 4, label);
        else if (dimension == SEGMENTS && type->nodes == 3)
            builder_add_cell(builder, SEGMENTS, (Index[]){nodes[0], nodes[2], nodes[1]}, true,
                             label);
        else if (type->nodes > 0)
            builder_add_cell(builder, dimension, nodes, type->nodes > dimension + 1, label);
        give_label(inp, instance, ELEMENT_SET, label, inp->elements.count, set);
        *APPEND(deck->scanner->scope, inp->elements) =
            (InpElement){dimension, first, builder_cell_count(builder, dimension) - first};
    }
}

// Each kind of keyword needs those before it, wherever they stand in the file.
enum { NODES, ELEMENTS, ELEMENT_SETS, NODE_SETS, SURFACES, PASSES };

static void read_keyword(Inp *inp, Index instance, Index line, int pass,
                         const Transform *placement) {
    static const char *const keywords[PASSES] = {"*NODE", "*ELEMENT", "*ELSET", "*NSET",
                                                 "*SURFACE"};
    if (!is_keyword(&inp->deck, line, keywords[pass]))
        return;
    deck_visit(&inp->deck, line);
    if (pass == NODES)
        read_nodes(inp, instance, line, placement);
    else if (pass == ELEMENTS)
        read_elements(inp, instance, line);
    else if (pass == SURFACES)
        read_surface(inp, instance, line);
    else
        read_set(inp, instance, line, pass == NODE_SETS ? NODE_SET : ELEMENT_SET);
}

static void read_stretches(Inp *inp, Index instance, Stretches stretches, Transform placement) {
    for (int pass = 0; pass < PASSES; pass++)
        for (Index s = 0; s < stretches.count; s++)
            for (Index line = stretches.items[s].begin; line < stretches.items[s].end; line++)
                read_keyword(inp, instance, line, pass, &placement);
}

// A translation, and then a turn about the axis from one point to another.
static Transform read_placement(const Deck *deck, Index keyword) {
    Transform placement = identity_transform();
    const Index first = first_data_line(deck, keyword);
    if (!is_data_line(deck, first))
        return placement;
    Word rest = deck_visit(deck, first);
    placement.translation = take_point(deck, &rest);
    if (!is_data_line(deck, first + 1))
        return placement;
    rest = deck_visit(deck, first + 1);
    const Vec3 from = take_point(deck, &rest), axis = sub(take_point(deck, &rest), from);
    placement.radians = field_real(deck, take_field(&rest), "the angle") * (M_PI / 180);
    if (!(norm(axis) > 0))
        scan_fail(deck->scanner, "the two points of the instance's axis are the same");
    placement.axis = normalized(axis);
    placement.center = sub(from, placement.translation);
    return placement;
}

// Its elements are a set of its name.
static void add_instance(Inp *inp, Word name, Stretches stretches, Transform placement) {
    Scope *scope = inp->deck.scanner->scope;
    const Index instance = inp->instances.count, first = inp->elements.count;
    if (!id_map_insert(scope, &inp->instance_named, name_key(name, 0), instance))
        scan_fail(inp->deck.scanner, "there are two instances '%s'; rename one",
                  word_excerpt(scope, name));
    *APPEND(scope, inp->instances) = (Instance){name};
    const Index implied = inp->implied[TRIANGLES];
    read_stretches(inp, instance, stretches, placement);
    const Index set = set_named(inp, ELEMENT_SET, NO_INSTANCE, name);
    for (Index element = first; element < inp->elements.count - (inp->implied[TRIANGLES] - implied);
         element++)
        set_add(inp, set, element);
}

static Lines block_from(const Deck *deck, Index line, const char *closing) {
    Index end = line + 1;
    while (end < deck->lines.count && !is_keyword(deck, end, closing))
        end++;
    deck_visit(deck, line);
    if (end == deck->lines.count)
        scan_fail(deck->scanner, "nothing ends this block; the file may be truncated");
    return (Lines){line, end};
}

typedef struct {
    Stretches parts, instances, outside;
    IdMap part_named;
} Outline;

static void refuse_unsupported(const Deck *deck) {
    for (Index line = 0; line < deck->lines.count; line++) {
        bool is_refused = is_keyword(deck, line, "*SYSTEM") && is_data_line(deck, line + 1);
        for (int k = 0; k < COUNT_OF(REFUSED); k++)
            is_refused |= is_keyword(deck, line, REFUSED[k]);
        Word rest = deck_visit(deck, line);
        if (is_refused)
            scan_fail(deck->scanner,
                      "%s is not supported; write the deck with all its nodes and elements listed",
                      word_excerpt(deck->scanner->scope, take_field(&rest)));
    }
}

static Outline outline_of(const Deck *deck) {
    Scope *scope = deck->scanner->scope;
    Outline outline = {0};
    Index begin = 0;
    for (Index line = 0; line < deck->lines.count; line++) {
        const bool is_part = is_keyword(deck, line, "*PART");
        if (!is_part && !is_keyword(deck, line, "*INSTANCE"))
            continue;
        const Lines block = block_from(deck, line, is_part ? "*ENDPART" : "*ENDINSTANCE");
        *APPEND(scope, outline.outside) = (Lines){begin, line};
        if (is_part)
            id_map_insert(scope, &outline.part_named,
                          name_key(require_parameter(deck, line, "NAME"), 0), outline.parts.count);
        Stretches *blocks = is_part ? &outline.parts : &outline.instances;
        *APPEND(scope, *blocks) = block;
        begin = line = block.end;
    }
    *APPEND(scope, outline.outside) = (Lines){begin, deck->lines.count};
    return outline;
}

static Lines part_of(const Deck *deck, const Outline *outline, Lines instance) {
    const Word name = require_parameter(deck, instance.begin, "PART");
    const Index part = id_map_find(&outline->part_named, name_key(name, 0));
    if (part == NOT_FOUND)
        scan_fail(deck->scanner, "there is no part '%s'", word_excerpt(deck->scanner->scope, name));
    return outline->parts.items[part];
}

static void check_size_of_instances(const Deck *deck, const Outline *outline) {
    int64_t lines = 0;
    for (Index k = 0; k < outline->instances.count; k++) {
        const Lines part = part_of(deck, outline, outline->instances.items[k]);
        if ((lines += part.end - part.begin) > LIMIT_CELLS)
            scan_fail(deck->scanner, "the instances have more than the limit of %d lines in all",
                      LIMIT_CELLS);
    }
}

// Without instances, each part is there once.
static void read_instances(Inp *inp, const Outline *outline) {
    const Deck *deck = &inp->deck;
    for (Index p = 0; p < outline->parts.count && outline->instances.count == 0; p++)
        add_instance(inp, require_parameter(deck, outline->parts.items[p].begin, "NAME"),
                     (Stretches){&outline->parts.items[p], 1}, identity_transform());
    check_size_of_instances(deck, outline);
    for (Index k = 0; k < outline->instances.count; k++) {
        const Lines own = outline->instances.items[k];
        Lines both[] = {part_of(deck, outline, own), own};
        const Transform placement = read_placement(deck, own.begin);
        add_instance(inp, require_parameter(deck, own.begin, "NAME"), (Stretches){both, 2},
                     placement);
    }
}

Mesh read_abaqus(MeshBuilder *builder) {
    Scanner *scanner = builder->scanner;
    const char *path = scanner->path;
    Inp inp = {builder, deck_read(scanner)};
    (void)APPEND(scanner->scope, inp.instances);
    refuse_unsupported(&inp.deck);
    const Outline outline = outline_of(&inp.deck);
    read_instances(&inp, &outline);
    read_stretches(&inp, NO_INSTANCE, outline.outside, identity_transform());
    sets_make_groups(&inp);
    scanner->path = path;
    Mesh mesh = builder_finish(builder);
    memcpy(mesh.implied, inp.implied, sizeof mesh.implied);
    return mesh;
}
