#include "model/assembly/stencils.h"

#include "base/loop.h"

#include <string.h>

// Neighbours in one batch would add to the same node one after another, each waiting for the last.
// So within a whole run, each lane takes a stretch of its own.
static Index dealt_to(const Stencils *stencils, Index k) {
    const int batches = stencils->run_batches;
    const Index within = k % (LANES * batches), first = k - within;
    if (first + LANES * batches > stencils->count)
        return k;
    return first + within % LANES * batches + within / LANES;
}

static void sort_stencils(Stencils *stencils, const Index *nodes, Index count) {
    Scope *scratch = scope_open(stencils->scope);
    const int size = stencils->size;
    Pair *pairs = NEW(scratch, Pair, count);
    Index least = stencils->owned, most = -1;
    for (Index k = 0; k < count; k++) {
        Index lowest = nodes[size * k];
        for (int n = 1; n < size; n++)
            lowest = nodes[size * k + n] < lowest ? nodes[size * k + n] : lowest;
        if (lowest >= stencils->owned)
            continue;
        pairs[stencils->count++] = (Pair){lowest, k};
        least = lowest < least ? lowest : least;
        most = lowest > most ? lowest : most;
    }
    // Buckets for this body's nodes only, or many bodies would cost their number squared.
    for (Index k = 0; k < stencils->count; k++)
        pairs[k].key -= least;
    const Index buckets = stencils->count > 0 ? most + 1 - least : 0;
    const Index *order = sort_into_buckets(scratch, pairs, stencils->count, buckets).values;

    stencils->batch_count = (stencils->count + LANES - 1) / LANES;
    stencils->origin = NEW(stencils->scope, Index, stencils->count);
    for (Index k = 0; k < stencils->count; k++)
        stencils->origin[k] = order[dealt_to(stencils, k)];
    stencils->nodes = NEW(stencils->scope, Index, size * LANES * stencils->batch_count);
    for (Index k = 0; k < LANES * stencils->batch_count; k++) {
        const Index listed = stencils->origin[k < stencils->count ? k : stencils->count - 1];
        memcpy(stencils->nodes + size * k, nodes + size * listed, (size_t)size * sizeof(Index));
    }
    scope_close(scratch);
}

// Gives the runs of each node. A run's nodes rise, so that copying them streams through memory.
static Buckets list_nodes_of_runs(Stencils *stencils, Scope *scratch, Index least, Index span) {
    const Index per_run = stencils->run_batches * LANES * stencils->size;
    const Index total = LANES * stencils->size * stencils->batch_count;
    Index *marks = NEW(scratch, Index, span);
    Pairs pairs = {0};
    for (Index run = 0, k = 0; run < stencils->run_count; run++)
        for (; k < total && k - per_run * run < per_run; k++)
            if (marks[stencils->nodes[k] - least] <= run) {
                marks[stencils->nodes[k] - least] = run + 1;
                *APPEND(scratch, pairs) = (Pair){stencils->nodes[k] - least, run};
            }
    const Buckets runs = sort_into_buckets(scratch, pairs.items, pairs.count, span);
    for (Index node = 0; pairs.count > 0 && node < span; node++)
        for (Index k = runs.first[node]; k < runs.first[node + 1]; k++)
            pairs.items[k] = (Pair){runs.values[k], least + node};
    const Buckets nodes = stencils->nodes_of_run =
        sort_into_buckets(stencils->scope, pairs.items, pairs.count, stencils->run_count);
    stencils->places = NEW(stencils->scope, uint16_t, total);
    for (Index run = 0, k = 0; run < stencils->run_count; run++) {
        for (Index at = nodes.first[run]; at < nodes.first[run + 1]; at++)
            marks[nodes.values[at] - least] = at - nodes.first[run];
        for (; k < total && k - per_run * run < per_run; k++)
            stencils->places[k] = (uint16_t)(LANES * marks[stencils->nodes[k] - least]);
    }
    return runs;
}

// Each run takes the first colour that none of its nodes has yet. Past 64 colours, which takes a
// node that is in very many stencils, each further run gets a colour of its own.
static Pair *color_runs(Stencils *stencils, Scope *scratch, Index least, Index span) {
    const Index *first = stencils->nodes_of_run.first, *nodes = stencils->nodes_of_run.values;
    uint64_t *colors_at = NEW(scratch, uint64_t, span);
    Pair *runs = NEW(scratch, Pair, stencils->run_count);
    for (Index run = 0; run < stencils->run_count; run++) {
        uint64_t taken = 0;
        for (Index k = first[run]; k < first[run + 1]; k++)
            taken |= colors_at[nodes[k] - least];
        const int color = ~taken ? __builtin_ctzll(~taken) : stencils->color_count;
        for (Index k = first[run]; k < first[run + 1]; k++)
            colors_at[nodes[k] - least] |= ~taken & (taken + 1);
        stencils->color_count += color == stencils->color_count;
        runs[run] = (Pair){color, run};
    }
    stencils->runs_by_color =
        sort_into_buckets(stencils->scope, runs, stencils->run_count, stencils->color_count);
    return runs;
}

typedef struct {
    Stencils *stencils;
    Buckets runs_of_node; // counted from the `least`
    Index least, count;
    Pair *colors; // of each run, or INT32_MAX once it is in the sequence
} Sequencing;

// A run comes right after those of lower colours that share a node with it. So each node's sum has
// the order that threads give it, and the node is still in the cache. A run with a colour of its
// own finds all such in the sequence already, so this nests 64 deep at most.
static void put_in_sequence(Sequencing *self, Index run) {
    const Buckets nodes = self->stencils->nodes_of_run, runs = self->runs_of_node;
    for (Index at = nodes.first[run]; at < nodes.first[run + 1]; at++) {
        const Index node = nodes.values[at] - self->least;
        for (Index k = runs.first[node]; k < runs.first[node + 1]; k++)
            if (self->colors[runs.values[k]].key < self->colors[run].key)
                put_in_sequence(self, runs.values[k]);
    }
    self->colors[run].key = INT32_MAX;
    self->stencils->sequence[self->count++] = run;
}

static void form_runs(Stencils *stencils) {
    Index least = stencils->owned, end = 0;
    for (Index k = 0; k < stencils->size * stencils->count; k++) {
        least = stencils->nodes[k] < least ? stencils->nodes[k] : least;
        end = stencils->nodes[k] < end ? end : stencils->nodes[k] + 1;
    }
    const Index span = end > least ? end - least : 0;
    stencils->run_count =
        (stencils->batch_count + stencils->run_batches - 1) / stencils->run_batches;
    stencils->sequence = NEW(stencils->scope, Index, stencils->run_count);
    Scope *scratch = scope_open(stencils->scope);
    Sequencing sequencing = {stencils, list_nodes_of_runs(stencils, scratch, least, span), least};
    sequencing.colors = color_runs(stencils, scratch, least, span);
    for (Index run = 0; run < stencils->run_count; run++)
        if (sequencing.colors[run].key < INT32_MAX)
            put_in_sequence(&sequencing, run);
    scope_close(scratch);
}

Stencils *stencils_create(Scope *scope, const Kernel *kernel, const Index *nodes, Index count,
                          Index owned, int threads) {
    Stencils *stencils = NEW(scope, Stencils, 1);
    *stencils = (Stencils){scope,
                           kernel->nodes,
                           kernel->constant_count,
                           threads,
                           RUN_NODES / LANES / (kernel->nodes <= 6 ? 6 : 12),
                           owned};
    sort_stencils(stencils, nodes, count);
    form_runs(stencils);
    stencils->constants = NEW(scope, Wide, stencils->constant_count * stencils->batch_count);
    return stencils;
}

void stencils_set_constant(Stencils *stencils, Index k, int constant, double value) {
    Wide *lanes = &stencils->constants[k / LANES * stencils->constant_count + constant];
    const int last = k == stencils->count - 1 ? LANES - 1 : k % LANES;
    for (int lane = k % LANES; lane <= last; lane++)
        (*lanes)[lane] = value;
}

void stencils_set_constants(Stencils *stencils, Index k, int first, int count,
                            const double *values) {
    for (int c = 0; c < count; c++)
        stencils_set_constant(stencils, k, first + c, values[c]);
}

void stencils_prepare(Stencils *stencils, Index k, const Kernel *kernel, const double *parameters,
                      const RestShape *rest) {
    double constants[MAX_CONSTANTS] = {0};
    kernel->prepare(parameters, rest, constants);
    stencils_set_constants(stencils, k, 0, kernel->constant_count - kernel->memory_count,
                           constants);
}

typedef struct {
    const Index *runs;
    void (*visit)(const void *, Index);
    const void *context;
} Color;

static void visit_run(const void *context, Index i) {
    const Color *color = context;
    color->visit(color->context, color->runs[i]);
}

void stencils_visit(const Stencils *stencils, void (*visit)(const void *context, Index run),
                    const void *context) {
    for (Index k = 0; k < stencils->run_count && stencils->threads == 1; k++)
        visit(context, stencils->sequence[k]);
    const Index *first = stencils->runs_by_color.first;
    for (int c = 0; c < stencils->color_count && stencils->threads > 1; c++)
        parallel_tasks(stencils->threads, first[c + 1] - first[c], visit_run,
                       &(Color){stencils->runs_by_color.values + first[c], visit, context});
}
