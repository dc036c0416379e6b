// Recursive coordinate bisection, in which each connected piece of a half goes on by itself.
#include "mesh/clumps.h"

#include "geometry/halving.h"

typedef struct {
    VertexGraph graph;
    int size;
    Item *of_vertex, *items;
    Index *queue;
    Index *marks, last_mark; // a vertex has the mark of the last half that it was in, or 0
    Index *clump_of, count;
    Index *sizes; // of each clump
} Clumping;

static void cut_piece(Clumping *self, Index begin, Index end);

// Appends the marked vertices that are joined to a seed, and gives the queue's new end.
static Index list_piece(Clumping *self, Index seed, Index mark, Index at) {
    Index end = at;
    self->queue[end++] = seed;
    self->marks[seed] = 0;
    for (; at < end; at++)
        for (Index k = self->graph.first[self->queue[at]];
             k < self->graph.first[self->queue[at] + 1]; k++) {
            const Index other = self->graph.neighbours[k];
            if (self->marks[other] == mark) {
                self->marks[other] = 0;
                self->queue[end++] = other;
            }
        }
    return end;
}

// The mark of a piece's first vertex tells, negated, where the piece ends.
static void cut_half(Clumping *self, Index begin, Index end) {
    const Index mark = ++self->last_mark;
    for (Index k = begin; k < end; k++)
        self->marks[self->items[k].number] = mark;
    for (Index k = begin, listed = begin; k < end; k++) {
        const Index seed = self->items[k].number;
        if (self->marks[seed] == mark) {
            listed = list_piece(self, seed, mark, listed);
            self->marks[seed] = -listed;
        }
    }
    for (Index k = begin; k < end; k++)
        self->items[k] = self->of_vertex[self->queue[k]];
    for (Index first = begin, next; first < end; first = next) {
        next = -self->marks[self->items[first].number];
        cut_piece(self, first, next);
    }
}

static void cut_piece(Clumping *self, Index begin, Index end) {
    const Index parts = (end - begin + self->size / 2) / self->size;
    if (parts <= 1) {
        for (Index k = begin; k < end; k++)
            self->clump_of[self->items[k].number] = self->count;
        self->sizes[self->count++] = end - begin;
        return;
    }
    const Index middle = begin + (Index)((int64_t)(end - begin) * (parts / 2) / parts);
    cut_items(self->items, begin, middle, end);
    cut_half(self, begin, middle);
    cut_half(self, middle, end);
}

static Index host_of(const Index *hosts, Index clump) {
    while (hosts[clump] != clump)
        clump = hosts[clump];
    return clump;
}

// A crumb that a cut has left joins the smallest clump beside it, unless that is full. The items
// are in the order of their clumps.
static Index join_crumbs(Scope *scratch, const Clumping *self, Index vertex_count) {
    Index *hosts = NEW(scratch, Index, self->count), *numbers = NEW(scratch, Index, self->count);
    Index *sizes = COPY(scratch, self->sizes, self->count), kept = 0;
    for (Index clump = 0; clump < self->count; clump++)
        hosts[clump] = clump;
    for (Index clump = 0, begin = 0; clump < self->count; begin += self->sizes[clump++]) {
        Index best = clump, least = 2 * self->size;
        for (Index at = begin; at < begin + self->sizes[clump] && 3 * sizes[clump] < self->size;
             at++)
            for (Index k = self->graph.first[self->items[at].number];
                 k < self->graph.first[self->items[at].number + 1]; k++) {
                const Index other = host_of(hosts, self->clump_of[self->graph.neighbours[k]]);
                if (other != clump && sizes[other] < least)
                    least = sizes[best = other];
            }
        hosts[clump] = best;
        if (best == clump)
            numbers[clump] = kept++;
        else
            sizes[best] += sizes[clump];
    }
    for (Index v = 0; v < vertex_count; v++)
        self->clump_of[v] = numbers[host_of(hosts, self->clump_of[v])];
    return kept;
}

Index graph_clumps(Scope *scope, VertexGraph graph, const Vec3 *points, Index count, int size,
                   Index *clump_of) {
    Scope *scratch = scope_open(scope);
    Clumping self = {graph,
                     size,
                     NEW(scratch, Item, count),
                     NEW(scratch, Item, count),
                     NEW(scratch, Index, count),
                     NEW(scratch, Index, count),
                     .sizes = NEW(scratch, Index, count)};
    self.clump_of = clump_of;
    for (Index v = 0; v < count; v++) {
        // A slight shear, so that a cut through a layer of a lattice takes one side of the layer.
        const Vec3 p = sub(points[v], points[0]);
        const Vec3 sheared =
            add_scaled(p, 1e-3, vec3(p.y + p.z / 30, p.z + p.x / 30, p.x + p.y / 30));
        self.items[v] = self.of_vertex[v] = item_centered(sheared, v);
    }
    cut_half(&self, 0, count);
    const Index clumps = join_crumbs(scratch, &self, count);
    scope_close(scratch);
    return clumps;
}
