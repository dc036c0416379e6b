#include "meshing/splits.h"

#include "meshing/measures.h"
#include "meshing/ring.h"

#include <stdlib.h>

typedef struct {
    double span; // in sizes
    Index tet;
    int edge;
} Candidate;

static int longest_first(const void *a, const void *b) {
    const Candidate *one = a, *other = b;
    return one->span != other->span ? (one->span < other->span) - (one->span > other->span)
                                    : (one->tet > other->tet) - (one->tet < other->tet);
}

// An edge inside counts half, since it is want of room inside that leaves vertices over.
static Candidate longest_edge(const Tets *tets, const Skin *skin, Index t) {
    Candidate longest = {0, t};
    for (int edge = 0; edge < 6 && !is_free(tets, t); edge++) {
        const Index *corners = tets->cells.items[t].corners;
        const Ring ends = {corners[EDGE_CORNERS[edge][0]], corners[EDGE_CORNERS[edge][1]]};
        const TetVertex *a = &tets->vertices.items[ends.a], *b = &tets->vertices.items[ends.b];
        double span = 2 * norm(sub(a->point, b->point)) / (a->size + b->size);
        const Index *across = tets->cells.items[t].across;
        if (across[EDGE_CORNERS[edge][2]] >= 0 && across[EDGE_CORNERS[edge][3]] >= 0)
            span /= 2;
        if (span > longest.span && !ring_is_on_curve(tets, skin, &ends))
            longest = (Candidate){span, t, edge};
    }
    return longest;
}

static bool split_edge(Tets *tets, const Shape *shape, const Ring *ring) {
    const TetVertex a = tets->vertices.items[ring->a], b = tets->vertices.items[ring->b];
    const Vec3 along = sub(b.point, a.point);
    TetVertex middle = {add_scaled(a.point, 0.5, along), (a.size + b.size) / 2, NONE, NONE, INSIDE};
    if (ring->patch != NONE) {
        const Vec3 chord =
            sub(tets_point(tets, ring->rim[ring->count]), tets_point(tets, ring->rim[0]));
        middle.standing = ON_PATCH;
        if (!shape_project(shape, (Home){ring->patch, NONE, cross(along, chord)}, norm(along) / 4,
                           &middle.point))
            return false;
    }
    const Index vertex = tets->vertices.count;
    cavity_of_ring(tets, ring);
    for (int k = 0; k < 2 * ring->count; k++) {
        const Tet *tet = &tets->cells.items[ring->tets[k / 2]];
        const int place = corner_place(tet, k % 2 ? ring->a : ring->b);
        Vec3 at[4];
        gather_points(tets, tet->corners, at);
        const double before = roundness(at);
        at[place] = middle.point;
        if (!(roundness(at) > fmax(before / 4, LEAST_ROUNDNESS)))
            return false;
        *APPEND(tets->scope, tets->filling) = tet_on_face(tet, place, vertex);
    }
    *APPEND(tets->scope, tets->vertices) = middle;
    tets_replace(tets, ring->patch);
    return true;
}

void split_longest_edges(Tets *tets, const Skin *skin, const Shape *shape, Index count) {
    for (Index before = 0; tets->vertices.count > before && tets->vertices.count < count;) {
        before = tets->vertices.count;
        Scope *scratch = scope_open(tets->scope);
        const Index cells = tets->cells.count;
        Candidate *candidates = NEW(scratch, Candidate, cells);
        for (Index t = 0; t < cells; t++)
            candidates[t] = longest_edge(tets, skin, t);
        qsort(candidates, (size_t)cells, sizeof *candidates, longest_first);
        for (Index k = 0; k < cells && candidates[k].span > 0 && tets->vertices.count < count;
             k++) {
            const Candidate now = longest_edge(tets, skin, candidates[k].tet);
            if (now.span < candidates[k].span)
                continue;
            const Ring ring = ring_round_edge(tets, now.tet, now.edge);
            if (ring.count > 0)
                split_edge(tets, shape, &ring);
        }
        scope_close(scratch);
    }
}
