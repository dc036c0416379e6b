#include "geometry/bisection.h"

#include "base/rising.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>

typedef LIST(Brick) Bricks;

// The vertices of the parts from `first` up to `end`, in bricks that do not overlap.
typedef struct {
    Bricks bricks;
    int first, end;
    double before; // the weight of the parts before `first`
} Region;

static bool is_empty(Brick brick) {
    return !brick_width(brick, 0) || !brick_width(brick, 1) || !brick_width(brick, 2);
}

static Brick clip(Brick brick, int axis, int low, int high) {
    brick.low[axis] = low > brick.low[axis] ? low : brick.low[axis];
    brick.high[axis] = high < brick.high[axis] ? high : brick.high[axis];
    return brick;
}

static Brick overlap(Brick a, Brick b) {
    for (int axis = 0; axis < 3; axis++)
        a = clip(a, axis, b.low[axis], b.high[axis]);
    return a;
}

static Brick bounds_of(const Bricks *bricks) {
    Brick bounds = bricks->count > 0 ? bricks->items[0] : (Brick){0};
    for (const Brick *w = bricks->items; w < bricks->items + bricks->count; w++)
        for (int axis = 0; axis < 3; axis++) {
            bounds.low[axis] = w->low[axis] < bounds.low[axis] ? w->low[axis] : bounds.low[axis];
            bounds.high[axis] =
                w->high[axis] > bounds.high[axis] ? w->high[axis] : bounds.high[axis];
        }
    return bounds;
}

static Brick whole_lattice(const Bisection *bisection) {
    const int *cells = bisection->cells;
    return (Brick){.high = {cells[0] + 1, cells[1] + 1, cells[2] + 1}};
}

// An outer layer counts half. At 1 the parts would own equally many vertices, and at 0 they would
// touch equally many cells; half-way keeps both close.
static double weigh(const Bisection *bisection, Brick brick) {
    double weight = is_empty(brick) ? 0 : 1;
    for (int axis = 0; axis < 3 && bisection->cells[axis] > 0; axis++)
        weight *= brick_width(brick, axis) -
                  0.5 * ((brick.low[axis] == 0) + (brick.high[axis] > bisection->cells[axis]));
    return weight;
}

static double weigh_below(const Bisection *bisection, const Bricks *bricks, int axis, int layer) {
    double weight = 0;
    for (Index w = 0; w < bricks->count; w++)
        weight += weigh(bisection, clip(bricks->items[w], axis, 0, layer));
    return weight;
}

// The last layer that has no more than `weight` below it, or else the first.
static int find_layer(const Bisection *bisection, const Bricks *bricks, int axis, double weight) {
    const Brick bounds = bounds_of(bricks);
    int low = bounds.low[axis], high = bounds.high[axis];
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(weigh_below(bisection, bricks, axis, middle) <= weight ? &low : &high) = middle;
    }
    return low;
}

static void add_layers(Scope *scope, Bricks *to, const Bricks *from, int axis, int low, int high) {
    for (Index w = 0; w < from->count; w++)
        if (!is_empty(clip(from->items[w], axis, low, high)))
            *APPEND(scope, *to) = clip(from->items[w], axis, low, high);
}

static int longest_axis(Brick brick) {
    int longest = 2;
    for (int axis = 1; axis >= 0; axis--)
        longest = brick_width(brick, axis) > brick_width(brick, longest) ? axis : longest;
    return longest;
}

// Cuts across the longest axis. The layer in which the cut falls is cut likewise, and then the row.
static void halve(Scope *scope, const Bisection *bisection, const Region *region,
                  Region halves[2]) {
    const int middle = (region->first + region->end) / 2;
    const double wanted = weigh(bisection, whole_lattice(bisection)) *
                          (bisection->marks[middle] - bisection->begin) /
                          (bisection->end - bisection->begin);
    halves[0] = (Region){.first = region->first, middle, region->before};
    halves[1] = (Region){.first = middle, region->end, region->before};
    Bricks undecided = region->bricks;
    for (int round = 0; round < 3; round++) {
        const int axis = longest_axis(bounds_of(&undecided));
        const int layer = find_layer(bisection, &undecided, axis, wanted - halves[1].before);
        halves[1].before += weigh_below(bisection, &undecided, axis, layer);
        Bricks within = {0};
        add_layers(scope, &halves[0].bricks, &undecided, axis, 0, layer);
        add_layers(scope, &within, &undecided, axis, layer, layer + 1);
        add_layers(scope, &halves[1].bricks, &undecided, axis, layer + 1, INT_MAX);
        undecided = within;
    }
    const double last_vertex = weigh_below(bisection, &undecided, 0, INT_MAX);
    const bool goes_first = wanted - halves[1].before > last_vertex / 2;
    add_layers(scope, &halves[!goes_first].bricks, &undecided, 0, 0, INT_MAX);
    halves[1].before += goes_first ? last_vertex : 0;
}

static Region whole_region(Scope *scope, const Bisection *bisection) {
    const double *marks = bisection->marks, within = nextafter(bisection->end, -INFINITY);
    Region region = {.first = last_at_most(marks, bisection->part_count, bisection->begin),
                     .end = last_at_most(marks, bisection->part_count, within) + 1};
    *APPEND(scope, region.bricks) = whole_lattice(bisection);
    return region;
}

Brick bisection_brick(Scope *scope, const Bisection *bisection, int part, int margin) {
    Scope *scratch = scope_open(scope);
    Region region = whole_region(scratch, bisection);
    const bool has_share = part >= region.first && part < region.end;
    while (has_share && region.end - region.first > 1) {
        Region halves[2];
        halve(scratch, bisection, &region, halves);
        region = halves[part >= halves[1].first];
    }
    Brick brick = has_share ? bounds_of(&region.bricks) : (Brick){0};
    scope_close(scratch);
    if (is_empty(brick))
        return brick;
    for (int axis = 0; axis < 3; axis++) {
        brick.low[axis] -= margin;
        brick.high[axis] += margin;
    }
    return overlap(brick, whole_lattice(bisection));
}

static void fill(Brick brick, Brick filled, int part, int *parts) {
    const Index row = brick_width(brick, 0), layer = row * brick_width(brick, 1);
    for (int z = filled.low[2]; z < filled.high[2]; z++)
        for (int y = filled.low[1]; y < filled.high[1]; y++)
            for (int x = filled.low[0]; x < filled.high[0]; x++)
                parts[x - brick.low[0] + (y - brick.low[1]) * row + (z - brick.low[2]) * layer] =
                    part;
}

static void visit(Scope *scope, const Bisection *bisection, const Region *region, Brick brick,
                  int *parts) {
    if (is_empty(overlap(bounds_of(&region->bricks), brick)))
        return;
    if (region->end - region->first == 1) {
        for (Index w = 0; w < region->bricks.count; w++)
            fill(brick, overlap(region->bricks.items[w], brick), region->first, parts);
        return;
    }
    Region halves[2];
    halve(scope, bisection, region, halves);
    visit(scope, bisection, &halves[0], brick, parts);
    visit(scope, bisection, &halves[1], brick, parts);
}

void bisection_parts(Scope *scope, const Bisection *bisection, Brick brick, int *parts) {
    Scope *scratch = scope_open(scope);
    const Region region = whole_region(scratch, bisection);
    visit(scratch, bisection, &region, brick, parts);
    scope_close(scratch);
}
