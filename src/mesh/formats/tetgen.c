// TetGen's files NAME.node and NAME.ele, and NAME.face if that is there and has markers. The tets'
// last attribute and the faces' markers become groups.
#include "mesh/curved.h"
#include "mesh/formats/formats.h"
#include "mesh/formats/labels.h"
#include "mesh/formats/readers.h"
#include "mesh/formats/typed.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    MeshBuilder *builder;
    Scanner *scanner;
    const char *path; // that was named
    int64_t first;    // the number of the first vertex
    bool is_quadratic;
    Labels labels;
} TetGen;

// Its extension is in the case of the one that was named.
static const char *sibling(const TetGen *tetgen, const char *lower, const char *upper) {
    const char *dot = strrchr(tetgen->path, '.');
    return scope_format(tetgen->scanner->scope, "%.*s%s", (int)(dot - tetgen->path), tetgen->path,
                        isupper((unsigned char)dot[1]) ? upper : lower);
}

// Gives the count that the file starts with.
static Index open_file(const TetGen *tetgen, const char *path, const char *items) {
    Scanner *scanner = tetgen->scanner;
    *scanner =
        scanner_start(scanner->scope, path,
                      read_file(scanner->scope, path, LIMIT_MESH_BYTES, (Place){tetgen->path}));
    scanner->has_comments = true;
    scan_to_next_word(scanner);
    return scan_check_count(scanner, scan_integer(scanner, "a count"), 4, items);
}

static int64_t header_number(Scanner *scanner, int64_t fallback) {
    return scan_at_line_end(scanner) ? fallback : scan_integer(scanner, "a number of the header");
}

static int64_t next_item(Scanner *scanner) {
    scan_skip_line(scanner);
    scan_to_next_word(scanner);
    return scan_integer(scanner, "the number of the next item");
}

static void read_nodes(TetGen *tetgen) {
    Scanner *scanner = tetgen->scanner;
    const Index count = open_file(tetgen, sibling(tetgen, ".node", ".NODE"), "nodes");
    if (header_number(scanner, 3) != 3)
        scan_fail(scanner, "the points do not have 3 coordinates; is this a file of Triangle's?");
    for (Index v = 0; v < count; v++) {
        const int64_t number = next_item(scanner);
        tetgen->first = v == 0 ? number != 0 : tetgen->first;
        if (number != tetgen->first + v)
            scan_fail(scanner,
                      "expected node %" PRId64 ", but found %" PRId64
                      "; number the nodes in order, from 0 or 1",
                      tetgen->first + v, number);
        Vec3 point;
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] = scan_real(scanner, "a coordinate");
        builder_add_vertex(tetgen->builder, point, number);
    }
}

static void read_corners(const TetGen *tetgen, int count, Index *nodes) {
    for (int k = 0; k < count; k++)
        nodes[k] = vertex_numbered(tetgen->scanner,
                                   (double)scan_integer(tetgen->scanner, "a node's number"),
                                   tetgen->first, tetgen->builder->points.count);
}

// TetGen's versions list them in different orders, but all put them in the middles.
static void order_middles(const Vec3 *points, Index *nodes) {
    Index *middles = nodes + TETS + 1;
    for (int e = 0; e < TET_EDGES; e++) {
        const Vec3 middle =
            scale(0.5, add(points[nodes[EDGE_ENDS[e][0]]], points[nodes[EDGE_ENDS[e][1]]]));
        for (int k = e + 1; k < TET_EDGES; k++)
            if (norm(sub(points[middles[k]], middle)) < norm(sub(points[middles[e]], middle))) {
                const Index nearer = middles[k];
                middles[k] = middles[e];
                middles[e] = nearer;
            }
    }
}

static void read_tets(TetGen *tetgen) {
    Scanner *scanner = tetgen->scanner;
    const Index count = open_file(tetgen, sibling(tetgen, ".ele", ".ELE"), "tets");
    const int64_t size = header_number(scanner, 4), attributes = header_number(scanner, 0);
    if (size != TETS + 1 && size != CURVED_TET_NODES)
        scan_fail(scanner, "an element has %" PRId64 " nodes, but a tet has 4 or 10", size);
    tetgen->is_quadratic = size == CURVED_TET_NODES;
    for (Index tet = 0; tet < count; tet++) {
        const int64_t number = next_item(scanner);
        Index nodes[CURVED_TET_NODES];
        read_corners(tetgen, (int)size, nodes);
        if (tetgen->is_quadratic)
            order_middles(tetgen->builder->points.items, nodes);
        builder_add_cell(tetgen->builder, TETS, nodes, tetgen->is_quadratic, number);
        double region = 0;
        for (int64_t k = 0; k < attributes; k++)
            region = scan_real(scanner, "an attribute");
        if (fabs(region) < 0x1p53 && region == floor(region))
            label_cells(tetgen->builder, &tetgen->labels, TETS, tet, (int64_t)region);
    }
}

static void read_faces(TetGen *tetgen) {
    Scanner *scanner = tetgen->scanner;
    const char *path = sibling(tetgen, ".face", ".FACE");
    const Index count = access(path, F_OK) == 0 ? open_file(tetgen, path, "faces") : 0;
    if (count == 0 || header_number(scanner, 0) == 0)
        return;
    for (Index face = 0; face < count; face++) {
        const int64_t number = next_item(scanner);
        Index nodes[CURVED_FACE_NODES];
        read_corners(tetgen, tetgen->is_quadratic ? CURVED_FACE_NODES : 3, nodes);
        const int64_t marker = scan_integer(scanner, "the face's marker");
        const Index first = builder_cell_count(tetgen->builder, TRIANGLES);
        if (marker != 0)
            builder_add_cell(tetgen->builder, TRIANGLES, nodes, false, number);
        label_cells(tetgen->builder, &tetgen->labels, TRIANGLES, first, marker);
    }
}

Mesh read_tetgen(MeshBuilder *builder) {
    TetGen tetgen = {builder, builder->scanner, builder->scanner->path};
    read_nodes(&tetgen);
    read_tets(&tetgen);
    read_faces(&tetgen);
    name_labels(builder, &tetgen.labels);
    builder->scanner->path = tetgen.path;
    return builder_finish(builder);
}
