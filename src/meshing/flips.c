// A face between two tets gives way to an edge in three, or an edge to the best triangulation of
// its rim (Shewchuk 2002, "Two discrete optimization algorithms").
#include "meshing/flips.h"

#include "base/loop.h"
#include "meshing/edits.h"
#include "meshing/ring.h"

enum { LARGEST_DELAUNAY_RING = 7, MOST_FOLLOW_UPS = 8 };

static const double GAIN = 1e-9; // the least, so that round-off starts no cycle

typedef struct {
    Tets *tets;
    const Skin *skin;
    Goal goal;
    double enough;
    unsigned char *faults; // of each tet
} Flipper;

static double cost_of(const Flipper *flipper, const Index corners[4]) {
    Vec3 at[4];
    gather_points(flipper->tets, corners, at);
    return tet_cost(flipper->goal, at);
}

static double cost_of_cells(const Flipper *flipper, const Index *cells, int count) {
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += cost_of(flipper, flipper->tets->cells.items[cells[k]].corners);
    return sum;
}

static bool remove_face(const Flipper *flipper, Index t, int face) {
    Tets *tets = flipper->tets;
    const Tet *tet = &tets->cells.items[t];
    const Index across = tet->across[face];
    if (across < 0)
        return false;
    const Index apex = tets->cells.items[across / 4].corners[across % 4];
    tets_begin(tets);
    double cost = 0;
    for (int k = 0; k < 3 && cost < INFINITY; k++) {
        NewTet *made = APPEND(tets->scope, tets->filling);
        *made = tet_on_face(tet, FACE_CORNERS[face][k], apex);
        cost += cost_of(flipper, made->corners);
    }
    if (cost == INFINITY ||
        cost >= (1 - GAIN) * cost_of_cells(flipper, (Index[]){t, across / 4}, 2))
        return false;
    cavity_add(tets, t);
    cavity_add(tets, across / 4);
    tets_replace(tets, 0);
    return true;
}

// Of the rim from i to k: the least cost, and the third corner of the triangle on that chord.
typedef struct {
    double cost[LARGEST_RING + 1][LARGEST_RING + 1];
    int apex[LARGEST_RING + 1][LARGEST_RING + 1];
} Triangulation;

static void tets_on_rim(const Ring *ring, int i, int j, int k, NewTet pair[2]) {
    pair[0] = (NewTet){{ring->a, ring->rim[i], ring->rim[j], ring->rim[k]}};
    pair[1] = (NewTet){{ring->b, ring->rim[k], ring->rim[j], ring->rim[i]}};
}

// By dynamic programming (Klincsek 1980). Gives whether any costs less than `most`.
static bool triangulate(const Flipper *flipper, const Ring *ring, double most,
                        Triangulation *best) {
    for (int reach = 1; reach < ring->rim_count; reach++)
        for (int i = 0, k = reach; k < ring->rim_count; i++, k++) {
            best->cost[i][k] = reach == 1 ? 0 : most;
            for (int j = i + 1; j < k; j++) {
                NewTet pair[2];
                tets_on_rim(ring, i, j, k, pair);
                double cost = best->cost[i][j] + best->cost[j][k];
                for (int n = 0; n < 2 && cost < best->cost[i][k]; n++)
                    cost += cost_of(flipper, pair[n].corners);
                if (cost < best->cost[i][k]) {
                    best->cost[i][k] = cost;
                    best->apex[i][k] = j;
                }
            }
        }
    return best->cost[0][ring->rim_count - 1] < most;
}

static void fill_rim(Tets *tets, const Ring *ring, const Triangulation *best, int i, int k) {
    if (k - i < 2)
        return;
    NewTet pair[2];
    tets_on_rim(ring, i, best->apex[i][k], k, pair);
    for (int n = 0; n < 2; n++)
        *APPEND(tets->scope, tets->filling) = pair[n];
    fill_rim(tets, ring, best, i, best->apex[i][k]);
    fill_rim(tets, ring, best, best->apex[i][k], k);
}

// Whether the ends of an open rim are already joined, other than by an inner edge of a lone tet.
static bool rim_is_bridged(Tets *tets, const Ring *ring) {
    const Index c = ring->rim[0], d = ring->rim[ring->count];
    cavity_round_vertex(tets, c);
    for (Index n = 0; n < tets->cavity.count; n++) {
        const Tet *tet = &tets->cells.items[tets->cavity.items[n]];
        for (int k = 0; k < 4 && corner_place(tet, d) != NONE; k++)
            if (ring->count > 1 ||
                (tet->across[k] < 0 && tet->corners[k] != c && tet->corners[k] != d))
                return true;
    }
    return false;
}

static bool may_flip_skin(const Flipper *flipper, const Ring *ring) {
    Tets *tets = flipper->tets;
    return flipper->goal != DELAUNAY_ENERGY && !ring_is_on_curve(tets, flipper->skin, ring) &&
           flip_keeps_shape(tets_point(tets, ring->a), tets_point(tets, ring->b),
                            tets_point(tets, ring->rim[ring->count]),
                            tets_point(tets, ring->rim[0])) &&
           !rim_is_bridged(tets, ring);
}

static bool remove_edge(const Flipper *flipper, Index t, int edge) {
    const Ring ring = ring_round_edge(flipper->tets, t, edge);
    if (ring.count == 0 ||
        (flipper->goal == DELAUNAY_ENERGY && ring.count > LARGEST_DELAUNAY_RING) ||
        (ring.patch != NONE && !may_flip_skin(flipper, &ring)))
        return false;
    Triangulation best;
    const double cost = cost_of_cells(flipper, ring.tets, ring.count);
    if (!triangulate(flipper, &ring, (1 - GAIN) * cost, &best))
        return false;
    cavity_of_ring(flipper->tets, &ring);
    fill_rim(flipper->tets, &ring, &best, 0, ring.rim_count - 1);
    tets_replace(flipper->tets, ring.patch);
    return true;
}

// A bit for each face that should go. For Delaunay's energy, those with the neighbour's far corner
// inside the tet's sphere.
static unsigned char find_faults(const Flipper *flipper, Index t, bool each_face_once) {
    const Tets *tets = flipper->tets;
    const Tet *tet = &tets->cells.items[t];
    if (is_free(tets, t))
        return 0;
    Vec3 at[4];
    gather_points(tets, tet->corners, at);
    if (flipper->goal != DELAUNAY_ENERGY)
        return roundness(at) < flipper->enough ? 15 : 0;
    const Vec3 moment = circumcenter_moment(at);
    const double volume = six_volumes(at);
    unsigned char faults = 0;
    for (int k = 0; k < 4; k++) {
        const Index across = tet->across[k];
        if (across < (each_face_once ? 4 * t : 0))
            continue;
        const Vec3 arm =
            sub(tets_point(tets, tets->cells.items[across / 4].corners[across % 4]), at[0]);
        faults |= (volume * dot(arm, arm) < dot(arm, moment)) << k;
    }
    return faults;
}

static void find_all_faults(const void *context, Index begin, Index end) {
    const Flipper *flipper = context;
    for (Index t = begin; t < end; t++)
        flipper->faults[t] = find_faults(flipper, t, true);
}

static bool mend(const Flipper *flipper, Index t) {
    const unsigned faults = find_faults(flipper, t, false);
    for (int face = 0; face < 4; face++)
        if (faults >> face & 1 && remove_face(flipper, t, face))
            return true;
    for (int edge = 0; edge < 6; edge++)
        if (faults & (1U << EDGE_CORNERS[edge][2] | 1U << EDGE_CORNERS[edge][3]) &&
            remove_edge(flipper, t, edge))
            return true;
    return false;
}

// The tets that a flip makes are looked at next.
void flip_tets(Tets *tets, const Skin *skin, Goal goal, double enough, int threads) {
    Scope *scratch = scope_open(tets->scope);
    const Index count = tets->cells.count;
    const Flipper flipper = {tets, skin, goal, enough, NEW(scratch, unsigned char, count)};
    parallel_for(threads, count, find_all_faults, &flipper);
    LIST(Index) pending = {0};
    int64_t budget = (int64_t)MOST_FOLLOW_UPS * count;
    for (Index t = 0; t < count; t++) {
        if (flipper.faults[t])
            *APPEND(scratch, pending) = t;
        while (pending.count > 0)
            if (mend(&flipper, pending.items[--pending.count]))
                for (Index n = 0; n < tets->made.count && budget > 0; n++, budget--)
                    *APPEND(scratch, pending) = tets->made.items[n];
    }
    scope_close(scratch);
}
