// STL, as text or in binary. Corners that are equal become one vertex.
#include "base/noise.h"
#include "mesh/formats/id_map.h"
#include "mesh/formats/readers.h"
#include "mesh/formats/typed.h"

enum { HEADER_BYTES = 80, FACET_BYTES = 50 };

static const ValueType COUNT = {UNSIGNED_VALUE, 4}, COORDINATE = {REAL_VALUE, 4};

// Adding 0 makes −0 the same as 0. Points with one hash take the keys after it.
static Index weld(MeshBuilder *builder, IdMap *vertices, Vec3 point) {
    point = add(point, vec3(0, 0, 0));
    for (GlobalId key = (GlobalId)(hash_bytes(0, &point, sizeof point) >> 2);; key++) {
        const Index known = id_map_find(vertices, key);
        if (known == NOT_FOUND) {
            id_map_insert(builder->scanner->scope, vertices, key, builder->points.count);
            return builder_add_vertex(builder, point, builder->points.count + 1);
        }
        const Vec3 other = builder->points.items[known];
        if (other.x == point.x && other.y == point.y && other.z == point.z)
            return known;
    }
}

static Vec3 read_point(Scanner *scanner) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = scan_value(scanner, COORDINATE, "a coordinate");
    return point;
}

static void read_binary(MeshBuilder *builder, IdMap *vertices) {
    Scanner *scanner = builder->scanner;
    char unused[HEADER_BYTES];
    scanner->at = scanner->start;
    scan_switch_to_binary(scanner, false);
    scan_binary(scanner, unused, HEADER_BYTES, "the header of a binary STL file");
    const Index count =
        scan_check_count(scanner, scan_whole_value(scanner, COUNT, "the number of triangles"),
                         FACET_BYTES, "triangles");
    for (Index t = 0; t < count; t++) {
        Index corners[3];
        read_point(scanner); // the normal
        for (int k = 0; k < 3; k++)
            corners[k] = weld(builder, vertices, read_point(scanner));
        builder_add_cell(builder, TRIANGLES, corners, false, t + 1);
        scan_binary(scanner, unused, 2, "a triangle's attribute");
    }
}

static void expect(Scanner *scanner, const char *keyword) {
    const Word word = scan_next_word(scanner);
    if (!word_is_in_any_case(word, keyword))
        scan_fail_expected(scanner, scope_format(scanner->scope, "'%s'", keyword), word);
}

// The normal is not used, and is often no number.
static void read_facet(MeshBuilder *builder, IdMap *vertices) {
    Scanner *scanner = builder->scanner;
    const int line = scanner->line;
    expect(scanner, "normal");
    for (int axis = 0; axis < 3; axis++)
        scan_next_word(scanner);
    expect(scanner, "outer");
    expect(scanner, "loop");
    Index corners[3];
    for (int k = 0; k < 3; k++) {
        expect(scanner, "vertex");
        corners[k] = weld(builder, vertices, read_point(scanner));
    }
    expect(scanner, "endloop");
    expect(scanner, "endfacet");
    builder_add_cell(builder, TRIANGLES, corners, false, line);
}

static void read_solid(MeshBuilder *builder, IdMap *vertices) {
    Scanner *scanner = builder->scanner;
    expect(scanner, "solid");
    const Word name = scan_rest_of_line(scanner);
    const Index first = builder_cell_count(builder, TRIANGLES);
    for (Word word = scan_next_word(scanner); !word_is_in_any_case(word, "endsolid");
         word = scan_next_word(scanner)) {
        if (!word_is_in_any_case(word, "facet"))
            scan_fail_expected(scanner, "'facet' or 'endsolid'", word);
        read_facet(builder, vertices);
    }
    scan_rest_of_line(scanner);
    if (name.length > 0)
        builder_join_group(builder, builder_add_group(builder, word_text(scanner->scope, name)),
                           TRIANGLES, first);
}

// A binary header may begin with "solid" too. But no text has a zero byte, and the highest byte of
// any count below 2²⁴ is one; beyond that, the file's size tells.
static bool is_text(Scanner probe) {
    const size_t size = (size_t)(probe.end - probe.start);
    if (size < HEADER_BYTES + COUNT.size)
        return true;
    Scanner count = probe;
    count.at = probe.start + HEADER_BYTES;
    scan_switch_to_binary(&count, false);
    const size_t triangles = (size_t)scan_whole_value(&count, COUNT, "");
    return count.at[-1] != '\0' && size != HEADER_BYTES + COUNT.size + FACET_BYTES * triangles &&
           word_is_in_any_case(scan_next_word(&probe), "solid");
}

Mesh read_stl(MeshBuilder *builder) {
    Scanner *scanner = builder->scanner;
    IdMap vertices = {0};
    scanner->has_comments = true;
    if (!is_text(*scanner))
        read_binary(builder, &vertices);
    while (!scanner->is_binary && scan_to_next_word(scanner))
        read_solid(builder, &vertices);
    Mesh mesh = builder_finish(builder);
    mesh.cell_ids_are_lines = !scanner->is_binary;
    return mesh;
}
