// Seeds are put one by one as far as can be from the others. Then Lloyd's method grows the patches
// from them and moves each to its patch's middle, in turn, as in Cohen-Steiner, Alliez and Desbrun
// 2004.
#include "mesh/patches.h"

enum { LLOYD_ROUNDS = 12, NO_PATCH = -1 };

// Keys are floats, so that the last digits of the points decide nothing.
typedef struct {
    float key;
    Index vertex, patch;
} Offer;

// A binary heap with the least key first.
typedef struct {
    Scope *scope;
    LIST(Offer) offers;
} Queue;

static bool comes_first(Offer a, Offer b) {
    return a.key != b.key         ? a.key < b.key
           : a.vertex != b.vertex ? a.vertex < b.vertex
                                  : a.patch < b.patch;
}

static void offer(Queue *queue, double key, Index vertex, Index patch) {
    const Offer added = {(float)key, vertex, patch};
    (void)APPEND(queue->scope, queue->offers);
    Offer *heap = queue->offers.items;
    Index at = queue->offers.count - 1;
    for (; at > 0 && comes_first(added, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static Offer take_first(Queue *queue) {
    Offer *heap = queue->offers.items;
    const Index count = --queue->offers.count;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers take only what they offered
    const Offer first = heap[0], last = heap[count];
    Index at = 0;
    for (Index child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_first(heap[child + 1], heap[child]);
        if (!comes_first(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

typedef struct {
    const AreaGraph *sheet;
    Index count, *seeds, *patch_of;
    Vec3 *middles;
    double unit; // of the keys
} Cutting;

static double distance_to(const Cutting *cutting, Index vertex, Vec3 point) {
    return norm(sub(cutting->sheet->points[vertex], point)) / cutting->unit;
}

// By Dijkstra's method from each new seed. A part that has none yet is infinitely far.
static void spread_seeds(Scope *scratch, const Cutting *cutting) {
    const AreaGraph *sheet = cutting->sheet;
    float *distances = NEW(scratch, float, sheet->vertex_count);
    Queue farthest = {scratch}, front = {scratch};
    for (Index v = 0; v < sheet->vertex_count; v++)
        offer(&farthest, -(distances[v] = INFINITY), v, 0);
    for (Index p = 0; p < cutting->count; p++) {
        Offer seed = take_first(&farthest);
        for (; - seed.key != distances[seed.vertex]; seed = take_first(&farthest))
            offer(&farthest, -distances[seed.vertex], seed.vertex, 0);
        cutting->seeds[p] = seed.vertex;
        cutting->middles[p] = sheet->points[seed.vertex];
        offer(&front, distances[seed.vertex] = 0, seed.vertex, p);
        while (front.offers.count > 0) {
            const Offer at = take_first(&front);
            for (Index k = sheet->graph.first[at.vertex]; k < sheet->graph.first[at.vertex + 1];
                 k++) {
                const Index next = sheet->graph.neighbours[k];
                const float way =
                    at.key + (float)distance_to(cutting, next, sheet->points[at.vertex]);
                if (way < distances[next])
                    offer(&front, distances[next] = way, next, p);
            }
        }
    }
}

static void offer_neighbours(const Cutting *cutting, Queue *front, Index vertex) {
    const VertexGraph graph = cutting->sheet->graph;
    const Index patch = cutting->patch_of[vertex];
    for (Index k = graph.first[vertex]; k < graph.first[vertex + 1]; k++)
        if (cutting->patch_of[graph.neighbours[k]] == NO_PATCH)
            offer(front, distance_to(cutting, graph.neighbours[k], cutting->middles[patch]),
                  graph.neighbours[k], patch);
}

static void grow_patches(Scope *scratch, const Cutting *cutting) {
    Queue front = {scratch};
    for (Index v = 0; v < cutting->sheet->vertex_count; v++)
        cutting->patch_of[v] = NO_PATCH;
    for (Index p = 0; p < cutting->count; p++)
        cutting->patch_of[cutting->seeds[p]] = p;
    for (Index p = 0; p < cutting->count; p++)
        offer_neighbours(cutting, &front, cutting->seeds[p]);
    while (front.offers.count > 0) {
        const Offer next = take_first(&front);
        if (cutting->patch_of[next.vertex] != NO_PATCH)
            continue;
        cutting->patch_of[next.vertex] = next.patch;
        offer_neighbours(cutting, &front, next.vertex);
    }
}

static void center_seeds(Scope *scratch, const Cutting *cutting) {
    const AreaGraph *sheet = cutting->sheet;
    double *areas = NEW(scratch, double, cutting->count);
    for (Index v = 0; v < sheet->vertex_count; v++) {
        const Index p = cutting->patch_of[v];
        Vec3 *middle = &cutting->middles[p];
        areas[p] += sheet->areas[v];
        *middle = add_scaled(*middle, sheet->areas[v] / areas[p], sub(sheet->points[v], *middle));
    }
    for (Index v = 0; v < sheet->vertex_count; v++) {
        const Index p = cutting->patch_of[v];
        if ((float)distance_to(cutting, v, cutting->middles[p]) <
            (float)distance_to(cutting, cutting->seeds[p], cutting->middles[p]))
            cutting->seeds[p] = v;
    }
}

// (1 − r²/R²)² about the seed, R being the distance to the nearest other patch.
static void shape_bumps(Scope *scratch, const Cutting *cutting, double *bumps) {
    const double least = 0.02;
    const AreaGraph *sheet = cutting->sheet;
    double *radii = NEW(scratch, double, cutting->count);
    for (Index p = 0; p < cutting->count; p++)
        radii[p] = INFINITY;
    for (Index v = 0; v < sheet->vertex_count; v++) {
        const Index p = cutting->patch_of[v];
        for (Index k = sheet->graph.first[v]; k < sheet->graph.first[v + 1]; k++)
            if (cutting->patch_of[sheet->graph.neighbours[k]] != p)
                radii[p] = fmin(radii[p], distance_to(cutting, sheet->graph.neighbours[k],
                                                      sheet->points[cutting->seeds[p]]));
    }
    for (Index v = 0; v < sheet->vertex_count; v++) {
        const Index p = cutting->patch_of[v];
        const double r = distance_to(cutting, v, sheet->points[cutting->seeds[p]]) / radii[p];
        bumps[v] = least + (1 - least) * (r < 1 ? (1 - r * r) * (1 - r * r) : 0);
    }
}

PatchCut cut_patches(Scope *scope, const AreaGraph *sheet, Index count) {
    const PatchCut cut = {NEW(scope, Index, sheet->vertex_count),
                          NEW(scope, double, sheet->vertex_count)};
    Scope *scratch = scope_open(scope);
    const Cutting cutting = {sheet,
                             count,
                             NEW(scratch, Index, count),
                             cut.patch_of,
                             NEW(scratch, Vec3, count),
                             sqrt(sheet->areas[0])};
    spread_seeds(scratch, &cutting);
    for (int round = 0; round < LLOYD_ROUNDS; round++) {
        Scope *of_round = scope_open(scratch);
        grow_patches(of_round, &cutting);
        center_seeds(of_round, &cutting);
        scope_close(of_round);
    }
    shape_bumps(scratch, &cutting, cut.bumps);
    scope_close(scratch);
    return cut;
}
