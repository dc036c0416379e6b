#include "solve/linear/elimination.h"

#include <stdint.h>

// Each row is joined to itself.
typedef struct {
    Index rows, words;
    uint64_t *bits;
    Index *degrees; // INT32_MAX once eliminated
} Graph;

static uint64_t *neighbours(const Graph *graph, Index row) {
    return graph->bits + (size_t)graph->words * (size_t)row;
}

static uint64_t bit_of(Index column) {
    return UINT64_C(1) << column % 64;
}

static Index least_joined(const Graph *graph) {
    Index best = 0;
    for (Index row = 1, least = graph->degrees[0]; row < graph->rows; row++)
        if (graph->degrees[row] < least)
            least = graph->degrees[best = row];
    return best;
}

// Gives `row` the pivot's neighbours in its place.
static void bypass(const Graph *graph, Index pivot, Index row) {
    uint64_t *own = neighbours(graph, row);
    const uint64_t *gained = neighbours(graph, pivot);
    Index degree = -1;
    for (Index word = 0; word < graph->words; word++)
        degree += __builtin_popcountll(own[word] |= gained[word]);
    own[pivot / 64] &= ~bit_of(pivot);
    graph->degrees[row] = degree;
}

Elimination plan_elimination(Scope *scope, Index rows, Buckets pattern) {
    Scope *scratch = scope_open(scope);
    const Index words = (rows + 63) / 64;
    const Graph graph = {rows, words, NEW(scratch, uint64_t, (size_t)rows * (size_t)words),
                         NEW(scratch, Index, rows)};
    for (Index row = 0; row < rows; row++) {
        neighbours(&graph, row)[row / 64] |= bit_of(row);
        for (Index k = pattern.first[row]; k < pattern.first[row + 1]; k++)
            neighbours(&graph, row)[pattern.values[k] / 64] |= bit_of(pattern.values[k]);
        graph.degrees[row] = pattern.first[row + 1] - pattern.first[row];
    }
    Elimination plan = {NEW(scope, Index, rows), NEW(scope, Index, rows)};
    Pairs joined = {0}; // a row, and a turn that it is joined to
    for (Index turn = 0; turn < rows; turn++) {
        const Index pivot = plan.order[turn] = least_joined(&graph);
        plan.turn_of[pivot] = turn;
        graph.degrees[pivot] = INT32_MAX;
        for (Index word = 0; word < words; word++)
            for (uint64_t bits = neighbours(&graph, pivot)[word]; bits; bits &= bits - 1) {
                const Index row = 64 * word + __builtin_ctzll(bits);
                *APPEND(scratch, joined) = (Pair){row, turn};
                if (row != pivot)
                    bypass(&graph, pivot, row);
            }
    }
    const Buckets turns = sort_into_buckets(scratch, joined.items, joined.count, rows);
    for (Index turn = 0, count = 0; joined.count > 0 && turn < rows; turn++)
        for (Index k = turns.first[plan.order[turn]]; k < turns.first[plan.order[turn] + 1]; k++)
            joined.items[count++] = (Pair){turns.values[k], turn};
    plan.filled = sort_into_buckets(scope, joined.items, joined.count, rows);
    scope_close(scratch);
    return plan;
}
