// VTK's XML files of unstructured grids. Expat lists the elements, and then the arrays are read.
// Raw appended data is not XML, so Expat never sees what follows the tag that opens it.
#include "mesh/formats/readers.h"
#include "mesh/formats/vtk/grid.h"
#include "mesh/formats/vtk/packed.h"

#include <ctype.h>
#include <expat.h>
#include <string.h>

enum { LIMIT_DEPTH = 16 };

typedef struct {
    const char *name, **attributes; // names and values in turn, up to NULL
    const char *text;               // the first that is not blank, in the file; or NULL
    Index parent;
    int line, text_line;
} Tag;

typedef struct {
    Scanner *scanner;
    XML_Parser parser;
    LIST(Tag) tags;
    Index open; // the innermost tag, or −1
    int depth;
    const char *objection;
    const char *appended;
    bool appends_base64;
    Packing packing;
    ptrdiff_t unpacked; // bytes of the file, so far
} Xml;

// Bad input may not jump out of Expat, so it is only noted.
static void object(Xml *xml, const char *objection) {
    xml->objection = objection;
    XML_StopParser(xml->parser, XML_FALSE);
}

static void on_doctype(void *xml, const char *name, const char *system, const char *public,
                       int subset) {
    (void)name, (void)system, (void)public, (void)subset;
    object(xml, "a DOCTYPE has no place in a VTK file; remove it");
}

static void on_start(void *context, const char *name, const char **attributes) {
    Xml *xml = context;
    Scope *scope = xml->scanner->scope;
    int count = 0;
    while (attributes[count])
        count++;
    const char **copies = NEW(scope, const char *, count + 1);
    for (int k = 0; k < count; k++)
        copies[k] = scope_format(scope, "%s", attributes[k]);
    *APPEND(scope, xml->tags) = (Tag){scope_format(scope, "%s", name), copies, NULL, xml->open,
                                      (int)XML_GetCurrentLineNumber(xml->parser)};
    xml->open = xml->tags.count - 1;
    if (++xml->depth > LIMIT_DEPTH)
        object(xml, "its elements are nested more deeply than those of any VTK file");
    if (strcmp(name, "AppendedData") == 0) {
        xml->appended = xml->scanner->start + XML_GetCurrentByteIndex(xml->parser) +
                        XML_GetCurrentByteCount(xml->parser);
        XML_StopParser(xml->parser, XML_FALSE);
    }
}

static void on_end(void *context, const char *name) {
    (void)name;
    Xml *xml = context;
    xml->open = xml->tags.items[xml->open].parent;
    xml->depth--;
}

static void on_text(void *context, const char *text, int length) {
    const Xml *xml = context;
    Tag *tag = &xml->tags.items[xml->open];
    for (int k = 0; k < length && !tag->text; k++)
        if (!isspace((unsigned char)text[k])) {
            tag->text = xml->scanner->start + XML_GetCurrentByteIndex(xml->parser);
            tag->text_line = (int)XML_GetCurrentLineNumber(xml->parser);
        }
}

static void free_parser(void *parser) {
    XML_ParserFree(parser);
}

static void list_tags(Xml *xml) {
    enum { CHUNK = 1 << 20 };
    Scanner *scanner = xml->scanner;
    XML_Parser parser = xml->parser = XML_ParserCreate(NULL);
    if (!parser)
        fail_system(scanner->scope, "out of memory");
    scope_defer(scanner->scope, free_parser, parser);
    XML_SetUserData(parser, xml);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    scan_to_next_word(scanner);
    scanner->start = scanner->at;
    for (const char *at = scanner->start; !xml->appended; at += CHUNK) {
        const bool is_last = scanner->end - at <= CHUNK;
        if (XML_Parse(parser, at, is_last ? (int)(scanner->end - at) : CHUNK, is_last) !=
                XML_STATUS_OK &&
            (!xml->appended || xml->objection)) {
            scanner->line += (int)XML_GetCurrentLineNumber(parser) - 1;
            scan_fail(scanner, "this is no sound VTK file: %s",
                      xml->objection ? xml->objection : XML_ErrorString(XML_GetErrorCode(parser)));
        }
        if (is_last)
            break;
    }
}

// "" if the tag lacks it.
static const char *attribute(const Tag *tag, const char *name) {
    for (const char **pair = tag->attributes; *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return "";
}

static Word word_of(const char *text) {
    return word_trimmed((Word){text, strlen(text)});
}

static int64_t whole_attribute(const Xml *xml, const Tag *tag, const char *name) {
    int64_t value = 0;
    xml->scanner->line = tag->line;
    if (!word_to_integer(word_of(attribute(tag, name)), &value) || value < 0)
        scan_fail(xml->scanner, "<%s> needs a whole number for %s", tag->name, name);
    return value;
}

static int64_t count_attribute(const Xml *xml, const Tag *tag, const char *name) {
    const int64_t count = whole_attribute(xml, tag, name);
    if (count > LIMIT_CELLS)
        scan_fail(xml->scanner, "%s is %lld, past the limit of %d", name, (long long)count,
                  LIMIT_CELLS);
    return count;
}

static void read_root(Xml *xml) {
    static const char *const compressors[] = {"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                              "vtkLZMADataCompressor"};
    Scanner *scanner = xml->scanner;
    const Tag *root = xml->tags.items;
    scanner->line = root->line;
    if (strcmp(attribute(root, "type"), "UnstructuredGrid") != 0)
        scan_fail(scanner, "the file holds no UnstructuredGrid; save one in a single .vtu file");
    Packing *packing = &xml->packing;
    while (strcmp(attribute(root, "compressor"), compressors[packing->compression]) != 0)
        if ((int)++packing->compression == COUNT_OF(compressors))
            scan_fail(scanner,
                      "its compressor is not supported; save it with zlib, LZ4, LZMA or none");
    packing->header_type =
        (ValueType){UNSIGNED_VALUE, strcmp(attribute(root, "header_type"), "UInt64") == 0 ? 8 : 4};
    packing->is_big_endian = strcmp(attribute(root, "byte_order"), "BigEndian") == 0;
    if (xml->appended) {
        xml->appends_base64 =
            strcmp(attribute(&xml->tags.items[xml->tags.count - 1], "encoding"), "base64") == 0;
        xml->appended = memchr(xml->appended, '_', (size_t)(scanner->end - xml->appended));
    }
}

static VtkArray read_array(Xml *xml, const Tag *tag, int64_t count) {
    Scanner scanner = *xml->scanner;
    scanner.line = tag->line;
    const char *format = attribute(tag, "format");
    const char *name = word_text(scanner.scope, word_of(attribute(tag, "Name")));
    const ValueType type = value_type_named(&scanner, word_of(attribute(tag, "type")));
    if (count == 0)
        return (VtkArray){name, type};
    const bool is_appended = strcmp(format, "appended") == 0;
    const int64_t offset = is_appended ? whole_attribute(xml, tag, "offset") : 0;
    if (is_appended ? !xml->appended || offset >= scanner.end - xml->appended : !tag->text)
        scan_fail(&scanner,
                  "the array's data is missing; the file is truncated: copy or export it again");
    scanner.at = is_appended ? xml->appended + 1 + offset : tag->text;
    if (strcmp(format, "ascii") == 0) {
        scanner.line = tag->text_line;
        scanner.end = strchrnul(scanner.at, '<');
        return vtk_scan_array(&scanner, name, type, count);
    }
    const char *start = scanner.at;
    const Bytes bytes = unpack_array(&scanner, xml->packing, !is_appended || xml->appends_base64,
                                     (size_t)count * type.size);
    // Arrays that share their data could multiply it without bound.
    if ((xml->unpacked += scanner.at - start) > scanner.end - scanner.start)
        scan_fail(&scanner, "the arrays' offsets overlap; the file is damaged: export it again");
    scanner.start = scanner.at = bytes.data;
    scanner.end = bytes.data + bytes.size;
    scan_switch_to_binary(&scanner, xml->packing.is_big_endian);
    return vtk_scan_array(&scanner, name, type, count);
}

// Whether it is an array of the piece, in a section of that name.
static bool is_array_in(const Xml *xml, const Tag *tag, Index piece, const char *section) {
    const Tag *parent = &xml->tags.items[tag->parent];
    return strcmp(tag->name, "DataArray") == 0 && parent->parent == piece &&
           strcmp(parent->name, section) == 0;
}

// A tag's descendants come straight after it.
#define EACH_WITHIN(tag, xml, piece)                                                               \
    for (const Tag *(tag) = (xml)->tags.items + (piece) + 1;                                       \
         (tag) < (xml)->tags.items + (xml)->tags.count && (tag)->parent >= (piece); (tag)++)

// With a NULL `name`, the section's first.
static VtkArray require_array(Xml *xml, Index piece, const char *section, const char *name,
                              int64_t count) {
    EACH_WITHIN (tag, xml, piece)
        if (is_array_in(xml, tag, piece, section) &&
            (!name || strcmp(attribute(tag, "Name"), name) == 0))
            return read_array(xml, tag, count);
    xml->scanner->line = xml->tags.items[piece].line;
    if (count > 0)
        scan_fail(xml->scanner, "the piece has no array of %s", name ? name : "points");
    return (VtkArray){0};
}

static bool holds_marks(const Tag *tag) {
    const char *components = attribute(tag, "NumberOfComponents");
    return strstr(attribute(tag, "type"), "Int") && *attribute(tag, "Name") &&
           (!*components || word_is(word_of(components), "1"));
}

static void read_piece(Xml *xml, Index piece, MeshBuilder *builder) {
    const Tag *own = &xml->tags.items[piece];
    const int64_t cells = count_attribute(xml, own, "NumberOfCells");
    VtkGrid grid = {
        require_array(xml, piece, "Points", NULL, 3 * count_attribute(xml, own, "NumberOfPoints"))};
    grid.types = require_array(xml, piece, "Cells", "types", cells);
    grid.ends = require_array(xml, piece, "Cells", "offsets", cells);
    const double nodes = grid.ends.count > 0 ? grid.ends.values[grid.ends.count - 1] : 0;
    if (!(nodes >= 0 && nodes <= INT32_MAX))
        scan_fail(xml->scanner, "the last offset is %g; the file is damaged", nodes);
    grid.connectivity = require_array(xml, piece, "Cells", "connectivity", (int64_t)nodes);
    EACH_WITHIN (tag, xml, piece)
        if (is_array_in(xml, tag, piece, "CellData") && holds_marks(tag))
            *APPEND(xml->scanner->scope, grid.marks) = read_array(xml, tag, cells);
    xml->scanner->line = own->line;
    vtk_add_grid(builder, &grid);
}

Mesh read_vtu(MeshBuilder *builder) {
    Xml xml = {builder->scanner, .open = -1};
    list_tags(&xml);
    read_root(&xml);
    for (Index t = 0; t < xml.tags.count; t++)
        if (strcmp(xml.tags.items[t].name, "Piece") == 0)
            read_piece(&xml, t, builder);
    return builder_finish(builder);
}
