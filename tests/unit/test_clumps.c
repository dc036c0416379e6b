// Clumps of awkward graphs: each is connected, none is empty, and none is large.
#include "check.h"

#include "mesh/clumps.h"

typedef enum { LATTICE, FRAYED, COINCIDENT, SHUFFLED, STAR, DUST, SHAPES } Shape;

enum { WIDTH = 12 };

typedef struct {
    Index count;
    Vec3 *points;
    Pairs links;
} Graph;

static void join(Scope *scope, Graph *graph, Index a, Index b) {
    *APPEND(scope, graph->links) = (Pair){a, b};
    *APPEND(scope, graph->links) = (Pair){b, a};
}

// A frayed lattice lacks so many links that it falls apart. A shuffled one's links are not short.
static Graph create_graph(Scope *scope, Index count, Shape shape) {
    Graph graph = {count, NEW(scope, Vec3, count)};
    for (Index v = 0; v < count; v++) {
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= WIDTH) {
            const Index place = v / stride % WIDTH;
            graph.points[v].at[axis] = shape == COINCIDENT ? 1
                                       : shape == SHUFFLED ? random_between(0, 1)
                                                           : place;
            if (place > 0 && shape < STAR && (shape != FRAYED || random_between(0, 1) < 0.3))
                join(scope, &graph, v, v - stride);
        }
        if (shape == STAR && v > 0)
            join(scope, &graph, 0, v);
    }
    return graph;
}

// The lowest label spreads along the links within each clump, and so one is left for each piece.
static Index count_pieces(Scope *scope, const Graph *graph, const Index *clump_of) {
    Index *labels = NEW(scope, Index, graph->count), pieces = graph->count;
    for (Index v = 0; v < graph->count; v++)
        labels[v] = v;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (Index k = 0; k < graph->links.count; k++) {
            const Index a = graph->links.items[k].key, b = graph->links.items[k].value;
            if (clump_of[a] == clump_of[b] && labels[a] < labels[b]) {
                pieces -= labels[b] == b;
                labels[b] = labels[a];
                has_changed = true;
            }
        }
    }
    return pieces;
}

static double longest_reach(const Graph *graph, const Index *clump_of) {
    double longest = 0;
    for (Index a = 0; a < graph->count; a++)
        for (Index b = 0; b < a; b++)
            if (clump_of[a] == clump_of[b])
                longest = fmax(longest, norm(sub(graph->points[a], graph->points[b])));
    return longest;
}

static void check_clumps(Scope *parent, Index count, int size, Shape shape) {
    Scope *scope = scope_open(parent);
    const Graph graph = create_graph(scope, count, shape);
    const Buckets near = sort_into_buckets(scope, graph.links.items, graph.links.count, count);
    Index *clump_of = NEW(scope, Index, count), *sizes = NEW(scope, Index, count);
    const Index clumps = graph_clumps(scope, (VertexGraph){near.first, near.values}, graph.points,
                                      count, size, clump_of);
    for (Index v = 0; v < count && !failed_checks; v++) {
        CHECK(clump_of[v] >= 0 && clump_of[v] < clumps && clumps <= count);
        sizes[failed_checks ? 0 : clump_of[v]]++;
    }
    for (Index clump = 0; clump < clumps && !failed_checks; clump++)
        CHECK(sizes[clump] > 0 && 3 * sizes[clump] < 7 * size);
    CHECK(count_pieces(scope, &graph, clump_of) == clumps);
    if (shape == LATTICE && count == WIDTH * WIDTH * WIDTH) {
        CHECK_NEAR(clumps, (double)count / size, 0.1 * count / size);
        CHECK(longest_reach(&graph, clump_of) < 2.5 * cbrt(size));
    }
    // No vertex is left alone beside a clump with room for it.
    for (Index k = 0; k < graph.links.count && !failed_checks; k++) {
        const Index a = clump_of[graph.links.items[k].key],
                    b = clump_of[graph.links.items[k].value];
        CHECK(a == b || sizes[a] > 1 || size <= 3 || sizes[b] >= 2 * size);
    }
    scope_close(scope);
}

static void all(void *scope) {
    static const Index COUNTS[] = {0, 1, 2, 35, 36, 500, WIDTH * WIDTH * WIDTH};
    static const int SIZES[] = {1, 24, 128};
    for (Shape shape = 0; shape < SHAPES; shape++)
        for (int c = 0; c < COUNT_OF(COUNTS); c++)
            for (int s = 0; s < COUNT_OF(SIZES); s++)
                check_clumps(scope, COUNTS[c], SIZES[s], shape);
}

int main(void) {
    return run_tests(all);
}
