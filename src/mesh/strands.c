#include "mesh/strands.h"

#include "base/wording.h"
#include "mesh/topology.h"

#include <inttypes.h>

// Of the cosine of a bend from −1: a fold to within about 5°, where the energy all but diverges.
static const double LEAST_OPENING = 4e-3;

// A place among the segments' corners stands for the way through its segment from that corner.
enum { NO_WAY = -1 };

typedef struct {
    Scope *scope;
    const Mesh *mesh;
    Buckets uses;
    const char *body_name;
    Place mention;
} Lines;

static const char *describe_vertex(const Lines *lines, Index v) {
    const Mesh *mesh = lines->mesh;
    return scope_format(lines->scope, "vertex %" PRId64 " of %s, at %s", mesh->input_id[v],
                        mesh->source, point_text(lines->scope, mesh->points[v]));
}

static void check_vertex(const Lines *lines, Index v) {
    const Index count = lines->uses.first[v + 1] - lines->uses.first[v];
    const Index *places = lines->uses.values + lines->uses.first[v];
    if (count > 2)
        fail_input(lines->scope, lines->mention,
                   "%s branches: %d segments meet at %s; give each strand its own vertices, and "
                   "join bodies with `attach`",
                   lines->body_name, count, describe_vertex(lines, v));
    if (count < 2)
        return;
    const Index *corners = lines->mesh->cells[SEGMENTS].corners;
    const Vec3 *points = lines->mesh->points;
    const Vec3 one = normalized(sub(points[corners[places[0] ^ 1]], points[v]));
    const Vec3 other = normalized(sub(points[corners[places[1] ^ 1]], points[v]));
    if (dot(one, other) > 1 - LEAST_OPENING)
        fail_input(lines->scope, lines->mention,
                   "%s folds straight back on itself at %s; round the bend with more segments",
                   lines->body_name, describe_vertex(lines, v));
}

static Index way_after(const Lines *lines, Index way) {
    const Index arrival = way ^ 1, v = lines->mesh->cells[SEGMENTS].corners[arrival];
    const Index *places = lines->uses.values + lines->uses.first[v];
    return lines->uses.first[v + 1] - lines->uses.first[v] < 2 ? NO_WAY
                                                               : places[0] + places[1] - arrival;
}

static Index start_of_strand(const Lines *lines, Index segment) {
    const Index backward = 2 * segment + 1;
    Index way = backward;
    for (Index next; (next = way_after(lines, way)) != NO_WAY; way = next)
        if (next == backward)
            return 2 * segment;
    return way ^ 1;
}

void mesh_order_strands(Scope *scope, Mesh *mesh, const char *body_name, Place mention) {
    Scope *scratch = scope_open(scope);
    const Lines lines = {scratch, mesh, mesh_vertex_uses(scratch, mesh), body_name, mention};
    for (Index v = 0; v < mesh->vertex_count; v++)
        check_vertex(&lines, v);
    const Cells old = mesh->cells[SEGMENTS];
    Cells cells = {0, NEW(scope, Index, 2 * old.count),
                   .input_id = NEW(scope, GlobalId, old.count)};
    Index *listed_up_to = NEW(scratch, Index, old.count);
    for (Index segment = 0; segment < old.count; segment++)
        for (Index way = listed_up_to[segment] ? NO_WAY : start_of_strand(&lines, segment);
             way != NO_WAY && !listed_up_to[way / 2]; way = way_after(&lines, way)) {
            cells.corners[2 * cells.count] = old.corners[way];
            cells.corners[2 * cells.count + 1] = old.corners[way ^ 1];
            cells.input_id[cells.count] = old.input_id[way / 2];
            listed_up_to[way / 2] = ++cells.count;
        }
    mesh->cells[SEGMENTS] = cells;
    for (Group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++) {
        for (Index k = 0; k < group->count[SEGMENTS]; k++)
            group->cells[SEGMENTS][k] = listed_up_to[group->cells[SEGMENTS][k]] - 1;
        group_sort_cells(group, SEGMENTS);
    }
    scope_close(scratch);
}
