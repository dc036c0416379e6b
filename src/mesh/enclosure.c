#include "mesh/enclosure.h"

#include "base/wording.h"
#include "geometry/rays.h"
#include "mesh/surface.h"
#include "mesh/winding.h"

#include <stdlib.h>

enum { MOST_HOLES_NAMED = 12 };

// Whether as many of its triangles run along an edge as against it.
static bool is_balanced(const Triangles *surface, const Simplices *edges, Index e) {
    const Index *ends = edges->corners + 2 * e;
    Index along = 0;
    for (Index use = edges->first_cell[e]; use < edges->first_cell[e + 1]; use++)
        along += triangle_runs_along(surface->corners + 3 * edges->cells[use], ends);
    return 2 * along == simplex_cell_count(edges, e);
}

// A closed sheet, or all the sheets that are closed only together.
typedef struct {
    bool closed;
    Bounds bounds;
    double volume;
    Index guest;   // the last part that may lie within this one, counted from 1
    Index winding; // round a point of the guest
} Part;

typedef struct {
    const Triangles *surface;
    Part *parts;
    const Index *part_of; // each triangle
    Buckets members;
    const Rays *rays;
    Index *visitor; // for each vertex, the last part that tried it, counted from 1

    Index guest;
    Vec3 point;
    bool is_first_point;
    Index *hosts, host_count;
} Nesting;

static void measure_part(const Nesting *nesting, Index p) {
    Part *part = &nesting->parts[p];
    const Buckets members = nesting->members;
    part->bounds = empty_bounds();
    for (Index k = members.first[p]; k < members.first[p + 1]; k++) {
        const Index *corners = nesting->surface->corners + 3 * members.values[k];
        const Index apex = nesting->surface->corners[3 * members.values[members.first[p]]];
        part->volume += simplex_size(nesting->surface->points,
                                     (Index[]){apex, corners[0], corners[1], corners[2]}, TETS);
        for (int corner = 0; corner < 3; corner++)
            bounds_include(&part->bounds, nesting->surface->points[corners[corner]]);
    }
}

static void count_crossing(void *context, Crossing crossing) {
    Nesting *nesting = context;
    const Index p = nesting->part_of[crossing.triangle];
    Part *host = &nesting->parts[p];
    if (nesting->is_first_point && host->closed && host->guest != nesting->guest + 1 &&
        bounds_enclose(host->bounds, nesting->parts[nesting->guest].bounds)) {
        host->guest = nesting->guest + 1;
        host->winding = 0;
        nesting->hosts[nesting->host_count++] = p;
    }
    if (crossing.z > nesting->point.z)
        host->winding += crossing.facing;
}

// Keeps the hosts that are round a corner, or rather a point beside it, since they may share it.
static void try_corner(Nesting *nesting, const Index *corners, int corner) {
    const Vec3 *points = nesting->surface->points, vertex = points[corners[corner]];
    nesting->point = vertex;
    for (int k = 0; k < 3; k++)
        nesting->point = add_scaled(nesting->point, 1e-3, sub(points[corners[k]], vertex));
    rays_visit(nesting->rays, nesting->point, count_crossing, nesting);
    nesting->is_first_point = false;
    Index kept = 0;
    for (Index h = 0; h < nesting->host_count; h++) {
        Part *host = &nesting->parts[nesting->hosts[h]];
        if (host->winding != 0)
            nesting->hosts[kept++] = nesting->hosts[h];
        host->winding = 0;
    }
    nesting->host_count = kept;
}

static Index count_hosts(Nesting *nesting, Index p) {
    nesting->guest = p;
    nesting->is_first_point = true;
    nesting->host_count = 0;
    for (Index k = 3 * nesting->members.first[p]; k < 3 * nesting->members.first[p + 1]; k++) {
        const Index *corners = nesting->surface->corners + 3 * nesting->members.values[k / 3];
        if (nesting->visitor[corners[k % 3]] == p + 1)
            continue;
        nesting->visitor[corners[k % 3]] = p + 1;
        try_corner(nesting, corners, k % 3);
        if (nesting->host_count == 0)
            break;
    }
    return nesting->host_count;
}

static void face_away_from_matter(Scope *scratch, const Triangles *surface, Winding *winding,
                                  bool closed) {
    const Index rest = winding->sheet_count, count = rest + 1;
    Nesting nesting = {surface, NEW(scratch, Part, count), winding->sheet,
                       .visitor = NEW(scratch, Index, surface->point_count),
                       .hosts = NEW(scratch, Index, count)};
    for (Index t = 0; t < surface->count; t++) {
        if (!winding->sheets[winding->sheet[t]].closed)
            winding->sheet[t] = rest;
        nesting.parts[winding->sheet[t]].closed = closed || winding->sheet[t] != rest;
    }
    const Buckets members = nesting.members =
        indices_by_key(scratch, winding->sheet, surface->count, count);
    Index closed_count = 0;
    for (Index p = 0; p < count; p++) {
        measure_part(&nesting, p);
        closed_count += nesting.parts[p].closed;
    }
    if (closed_count > 1)
        nesting.rays = rays_create(scratch, surface);
    for (Index p = 0; p < count; p++) {
        if (!nesting.parts[p].closed)
            continue;
        const bool is_cavity = nesting.rays && count_hosts(&nesting, p) % 2 == 1;
        if (is_cavity != (nesting.parts[p].volume < 0))
            for (Index k = members.first[p]; k < members.first[p + 1]; k++)
                triangles_turn(surface->corners + 3 * members.values[k], 1);
    }
}

bool surface_orient(Scope *scope, const Triangles *surface) {
    Scope *scratch = scope_open(scope);
    const Mesh mesh = mesh_of_triangles(surface);
    const Simplices edges = mesh_simplices(scratch, &mesh, TRIANGLES, SEGMENTS);
    Winding winding = mesh_winding(scratch, &mesh, &edges);
    for (Index t = 0; t < surface->count; t++)
        if (winding.dissents[t])
            triangles_turn(surface->corners + 3 * t, 1);
    bool closed = true;
    for (Index e = 0; e < edges.count; e++)
        closed &= is_balanced(surface, &edges, e);
    face_away_from_matter(scratch, surface, &winding, closed);
    scope_close(scratch);
    return closed;
}

// Connected edges that are not balanced.
typedef struct {
    Index edge_count;
    bool has_rim; // if not, too many triangles meet there, or they cannot be wound alike
    Bounds bounds;
} Hole;

static int widest_first(const void *a, const void *b) {
    const Hole *first = a, *second = b;
    const double one = first->edge_count ? bounds_diagonal(first->bounds) : -1;
    const double other = second->edge_count ? bounds_diagonal(second->bounds) : -1;
    return (one < other) - (one > other);
}

static Hole *find_holes(Scope *scope, const Triangles *surface, Index *count) {
    const Mesh mesh = mesh_of_triangles(surface);
    const Simplices edges = mesh_simplices(scope, &mesh, TRIANGLES, SEGMENTS);
    LIST(Index) open = {0};
    Pairs links = {0};
    for (Index e = 0; e < edges.count; e++)
        if (!is_balanced(surface, &edges, e)) {
            *APPEND(scope, open) = e;
            for (int end = 0; end < 2; end++)
                *APPEND(scope, links) =
                    (Pair){edges.corners[2 * e + end], edges.corners[2 * e + 1 - end]};
        }
    const Buckets graph = sort_into_buckets(scope, links.items, links.count, mesh.vertex_count);
    Index *hole_of = NEW(scope, Index, mesh.vertex_count);
    const Index labels = graph_components(scope, (VertexGraph){graph.first, graph.values},
                                          mesh.vertex_count, NULL, hole_of);
    Hole *holes = NEW(scope, Hole, labels);
    *count = 0;
    for (Index k = 0; k < open.count; k++) {
        const Index *ends = edges.corners + 2 * open.items[k];
        Hole *hole = &holes[hole_of[ends[0]]];
        if (hole->edge_count++ == 0) {
            hole->bounds = empty_bounds();
            ++*count;
        }
        hole->has_rim |= simplex_cell_count(&edges, open.items[k]) == 1;
        bounds_include(&hole->bounds, mesh.points[ends[0]]);
        bounds_include(&hole->bounds, mesh.points[ends[1]]);
    }
    qsort(holes, (size_t)labels, sizeof *holes, widest_first);
    return holes;
}

const char *surface_describe_holes(Scope *scope, const Triangles *surface) {
    Scope *scratch = scope_open(scope);
    Index count;
    const Hole *holes = find_holes(scratch, surface, &count);
    const char *text = count_of(scope, count, "hole");
    for (Index h = 0; h < count && h < MOST_HOLES_NAMED; h++) {
        const Bounds bounds = holes[h].bounds;
        const Vec3 middle = scale(0.5, add(bounds.min, bounds.max));
        const Vec3 size = sub(bounds.max, bounds.min);
        text = scope_format(scope, "%s%s %s%s at %s, of size %.3g x %.3g x %.3g", text,
                            h > 0 ? ";" : ":", count_of(scope, holes[h].edge_count, "edge"),
                            holes[h].has_rim ? "" : " whose triangles do not pair up",
                            point_text(scope, middle), size.x, size.y, size.z);
    }
    scope_close(scratch);
    return count > MOST_HOLES_NAMED
               ? scope_format(scope, "%s; and %d no larger", text, count - MOST_HOLES_NAMED)
               : text;
}
