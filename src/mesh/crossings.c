#include "mesh/crossings.h"

#include "base/wording.h"
#include "geometry/near_triangles.h"
#include "mesh/surface.h"
#include "mesh/topology.h"

#include <string.h>

enum { MOST_PLACES_NAMED = 6, NO_WING = -1 };

// A point lies in a plane if it is within the round-off of it, and inside a triangle if it is this
// many times as far from each edge.
static const double DEPTH = 4;

typedef struct {
    const Triangles *surface;
    double round_off, spacing;
    Vec3 *normals; // zero for a flat triangle
    Index *wings;  // for the edge from each corner, the far corner of its one other triangle
    bool *crosses;
    Index count;
    int place_count; // one more than are named, if there are more
    Vec3 places[MOST_PLACES_NAMED + 1];
} Search;

// Each of three cuts may double the corners, if round-off has left the polygon concave.
typedef struct {
    int count;
    Vec3 at[24];
} Polygon;

static Index vertex_of(const Search *search, Index t, int k) {
    return search->surface->corners[3 * t + k % 3];
}

static Vec3 corner_of(const Search *search, Index t, int k) {
    return search->surface->points[vertex_of(search, t, k)];
}

static bool has_vertex(const Search *search, Index t, Index vertex) {
    const Index *corners = search->surface->corners + 3 * t;
    return corners[0] == vertex || corners[1] == vertex || corners[2] == vertex;
}

static void record(Search *search, Index a, Index b, Vec3 place) {
    search->count += search->count < LIMIT_CROSSINGS;
    if (search->crosses)
        search->crosses[a] = search->crosses[b] = true;
    for (int k = 0; k < search->place_count; k++)
        if (norm(sub(place, search->places[k])) < search->spacing)
            return;
    if (search->place_count <= MOST_PLACES_NAMED)
        search->places[search->place_count++] = place;
}

static Vec3 zero_between(Vec3 from, Vec3 to, double start, double end) {
    return add_scaled(from, start / (start - end), sub(to, from));
}

// Keeps what lies further than `least` along `inward` (Sutherland and Hodgman 1974).
static void cut(Polygon *polygon, Vec3 origin, Vec3 inward, double least) {
    Vec3 kept[COUNT_OF(polygon->at)];
    int count = 0;
    for (int k = 0; k < polygon->count; k++) {
        const Vec3 from = polygon->at[k], to = polygon->at[k + 1 < polygon->count ? k + 1 : 0];
        const double start = dot(inward, sub(from, origin)) - least;
        const double end = dot(inward, sub(to, origin)) - least;
        if (start > 0)
            kept[count++] = from;
        if ((start > 0) != (end > 0))
            kept[count++] = zero_between(from, to, start, end);
    }
    for (polygon->count = 0; polygon->count < count; polygon->count++)
        polygon->at[polygon->count] = kept[polygon->count];
}

static bool reaches_inside(const Search *search, Index t, Polygon *polygon, Vec3 *place) {
    for (int k = 0; k < 3 && polygon->count > 0; k++) {
        const Vec3 from = corner_of(search, t, k), edge = sub(corner_of(search, t, k + 1), from);
        cut(polygon, from, cross(search->normals[t], edge), DEPTH * search->round_off * norm(edge));
    }
    *place = vec3(0, 0, 0);
    for (int k = 0; k < polygon->count; k++)
        *place = add_scaled(*place, 1.0 / polygon->count, polygon->at[k]);
    return polygon->count > 0;
}

// Whether, of four half-planes from a line to these vertices, the first two part the last two.
static bool interleave(const Search *search, Vec3 origin, Vec3 axis, const Index *vertices) {
    Vec3 arms[4];
    for (int k = 0; k < 4; k++) {
        if (vertices[k] == NO_WING)
            return false;
        arms[k] = cross(axis, sub(search->surface->points[vertices[k]], origin));
    }
    double angles[4] = {0};
    for (int k = 1; k < 4; k++) {
        angles[k] = atan2(dot(axis, cross(arms[k], arms[0])), -dot(arms[k], arms[0])) + M_PI;
        for (int j = 0; j < k; j++) {
            const double apart = M_PI - fabs(M_PI - fabs(angles[k] - angles[j]));
            if (apart * fmin(norm(arms[k]), norm(arms[j])) <= M_PI * DEPTH * search->round_off)
                return false;
        }
    }
    return (angles[2] < angles[1]) != (angles[3] < angles[1]);
}

// Whether the edge from corner j of `b` runs along an edge of `a`, and their sheets cross there.
static bool crosses_at_edge(const Search *search, Index a, Index b, int j, Vec3 *place) {
    const double depth = DEPTH * search->round_off;
    const Vec3 origin = corner_of(search, b, j), edge = sub(corner_of(search, b, j + 1), origin);
    const Vec3 axis = normalized(edge);
    for (int k = 0; k < 3; k++) {
        const Vec3 from = sub(corner_of(search, a, k), origin);
        const Vec3 to = sub(corner_of(search, a, k + 1), origin);
        const double start = dot(axis, from), end = dot(axis, to);
        const double low = fmax(0, fmin(start, end)), high = fmin(norm(edge), fmax(start, end));
        if (high - low <= depth ||
            norm(cross(axis, zero_between(from, to, start - low, end - low))) > depth ||
            norm(cross(axis, zero_between(from, to, start - high, end - high))) > depth)
            continue;
        *place = add_scaled(origin, (low + high) / 2, axis);
        return interleave(search, origin, axis,
                          (Index[]){vertex_of(search, a, k + 2), search->wings[3 * a + k],
                                    vertex_of(search, b, j + 2), search->wings[3 * b + j]});
    }
    return false;
}

// By the part of `b` that lies in the plane of `a`.
static bool enters(const Search *search, Index a, Index b, Vec3 *place) {
    Vec3 at[3];
    double heights[3];
    int shared = 0, level = 0, aloft = 0;
    for (int k = 0; k < 3; k++) {
        at[k] = corner_of(search, b, k);
        const bool is_shared = has_vertex(search, a, vertex_of(search, b, k));
        const double height = dot(search->normals[a], sub(at[k], corner_of(search, a, 0)));
        heights[k] = is_shared || fabs(height) <= search->round_off ? 0 : height;
        shared += is_shared;
        level += heights[k] == 0;
        aloft = heights[k] == 0 ? aloft : k;
    }
    Polygon part;
    part.count = 0;
    for (int k = 0; k < 3; k++) {
        const int next = (k + 1) % 3;
        if (heights[k] == 0)
            part.at[part.count++] = at[k];
        else if (heights[k] * heights[next] < 0)
            part.at[part.count++] = zero_between(at[k], at[next], heights[k], heights[next]);
    }
    if (part.count == shared && shared < 3)
        return false;
    return reaches_inside(search, a, &part, place) ||
           (level == 2 && crosses_at_edge(search, a, b, (aloft + 1) % 3, place));
}

static bool try_pair(void *context, Index a, Index b) {
    Search *search = context;
    Vec3 place;
    if (enters(search, a, b, &place) || enters(search, b, a, &place))
        record(search, a, b, place);
    return search->count < LIMIT_CROSSINGS;
}

// The corner of a triangle from which its edge between these ends starts.
static int edge_start(const Search *search, Index t, const Index *ends) {
    int k = 0;
    while (k < 2 && (vertex_of(search, t, k + 2) == ends[0] || //
                     vertex_of(search, t, k + 2) == ends[1]))
        k++;
    return k;
}

// Where four triangles share an edge, only their winding tells the sheets. Round an edge at which
// two bodies touch, the triangles run along it and against it by turns.
static void try_shared_edge(Search *search, const Index *ends, const Index *triangles) {
    Index sorted[4], wings[4];
    int along = 0, against = 0;
    for (int use = 0; use < 4; use++) {
        const Index t = triangles[use];
        const int k = edge_start(search, t, ends);
        const int slot = vertex_of(search, t, k) == ends[0] ? along++ : 3 - against++;
        sorted[slot] = t;
        wings[slot] = vertex_of(search, t, k + 2);
    }
    const Vec3 origin = search->surface->points[ends[0]];
    const Vec3 edge = sub(search->surface->points[ends[1]], origin);
    if (along != 2 || norm(edge) <= DEPTH * search->round_off)
        return;
    for (int k = 0; k < 2; k++)
        if (interleave(search, origin, normalized(edge),
                       (Index[]){wings[0], wings[2 + k], wings[1], wings[3 - k]})) {
            record(search, sorted[0], sorted[1], add_scaled(origin, 0.5, edge));
            record(search, sorted[2], sorted[3], add_scaled(origin, 0.5, edge));
        }
}

static void study_edges(Scope *scope, Search *search) {
    const Triangles *surface = search->surface;
    const Mesh mesh = mesh_of_triangles(surface);
    memset(search->wings, NO_WING, 3 * (size_t)surface->count * sizeof *search->wings);
    Scope *scratch = scope_open(scope);
    const Simplices edges = mesh_simplices(scratch, &mesh, TRIANGLES, SEGMENTS);
    for (Index e = 0; e < edges.count; e++) {
        const Index *ends = edges.corners + 2 * e, *triangles = edges.cells + edges.first_cell[e];
        if (simplex_cell_count(&edges, e) == 4)
            try_shared_edge(search, ends, triangles);
        for (int side = 0; side < 2 && simplex_cell_count(&edges, e) == 2; side++) {
            const Index own = triangles[side], other = triangles[1 - side];
            search->wings[3 * own + edge_start(search, own, ends)] =
                vertex_of(search, other, edge_start(search, other, ends) + 2);
        }
    }
    scope_close(scratch);
}

// Two units in the last place of a float. A surface that lies far from the origin has more digits
// than that, unless all its coordinates are floats.
static void choose_lengths(Search *search) {
    Bounds bounds = empty_bounds();
    bool is_single = true;
    for (Index k = 0; k < 3 * search->surface->count; k++) {
        const Vec3 point = search->surface->points[search->surface->corners[k]];
        bounds_include(&bounds, point);
        for (int axis = 0; axis < 3; axis++)
            is_single &= (float)point.at[axis] == point.at[axis];
    }
    const double size = bounds_diagonal(bounds), far = fmax(norm(bounds.min), norm(bounds.max));
    search->round_off = 0x1p-22 * fmin(far, (is_single ? 1000 : 4) * size) + 0x1p-48 * far;
    search->spacing = size / 10;
}

static Vec3 normal_unless_flat(const Search *search, Index t) {
    const Vec3 a = sub(corner_of(search, t, 1), corner_of(search, t, 0));
    const Vec3 b = sub(corner_of(search, t, 2), corner_of(search, t, 0)), normal = cross(a, b);
    const double longest = fmax(norm(sub(b, a)), fmax(norm(a), norm(b)));
    return norm(normal) > search->round_off * longest ? normalized(normal) : vec3(0, 0, 0);
}

static void find_crossings(Scope *scope, Search *search) {
    const Triangles *surface = search->surface;
    Scope *scratch = scope_open(scope);
    choose_lengths(search);
    search->normals = NEW(scratch, Vec3, surface->count);
    search->wings = NEW(scratch, Index, 3 * surface->count);
    Index *chosen = NEW(scratch, Index, surface->count), count = 0;
    for (Index t = 0; t < surface->count; t++) {
        search->normals[t] = normal_unless_flat(search, t);
        if (dot(search->normals[t], search->normals[t]) > 0)
            chosen[count++] = t;
    }
    study_edges(scratch, search);
    visit_near_triangles(scratch, surface, chosen, count, DEPTH * search->round_off, try_pair,
                         search);
    scope_close(scratch);
}

Index surface_crossings(Scope *scope, const Triangles *surface, bool *crosses) {
    for (Index t = 0; crosses && t < surface->count; t++)
        crosses[t] = false;
    Search search = {surface, .crosses = crosses};
    find_crossings(scope, &search);
    return search.count;
}

const char *surface_describe_crossings(Scope *scope, const Triangles *surface) {
    Search search = {surface};
    find_crossings(scope, &search);
    if (search.count == 0)
        return NULL;
    const char *text = scope_format(scope, "%s%s of triangles that cross",
                                    search.count == LIMIT_CROSSINGS ? "at least " : "",
                                    count_of(scope, search.count, "pair"));
    for (int k = 0; k < search.place_count && k < MOST_PLACES_NAMED; k++)
        text = scope_format(scope, "%s%s at %s", text, k > 0 ? ";" : ":",
                            point_text(scope, search.places[k]));
    return search.place_count > MOST_PLACES_NAMED ? scope_format(scope, "%s; and elsewhere", text)
                                                  : text;
}
