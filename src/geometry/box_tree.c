#include "geometry/box_tree.h"

#include "geometry/halving.h"

enum { MOST_LEVELS = 17 }; // 4¹⁶ is more than any Index

typedef struct {
    Wide low[2][3], high[2][3];
} WideBox;

// Lane k is child k: a node, or ~i for box i. A lane without one has an empty box.
typedef struct {
    WideBox boxes;
    Index child[LANES];
    Index end[LANES]; // of the child's boxes, in the tree's order; 0 without a child
    unsigned fresh;   // has the bit of each child with a box that is not known
} Branch;

struct BoxTree {
    Index count, branch_count;
    Index *order;
    Branch *branches; // each before its children
};

// Cuts across the longest side, between two whole children of `share` items, and gives the place.
static Index halve(Item *items, Index begin, Index end, Index share) {
    const Index children = (end - begin + share - 1) / share;
    if (children <= 1)
        return end;
    const Index middle = begin + (children + 1) / 2 * share;
    cut_items(items, begin, middle, end);
    return middle;
}

// Children are full trees as far as the items go, so that few lanes stay empty.
static Index grow(BoxTree *tree, Item *items, Index begin, Index end) {
    const Index number = tree->branch_count++;
    Index share = 1;
    while (share < (end - begin + LANES - 1) / LANES)
        share *= LANES;
    const Index middle = halve(items, begin, end, share);
    const Index cuts[LANES + 1] = {begin, halve(items, begin, middle, share), middle,
                                   halve(items, middle, end, share), end};
    for (int k = 0; k < LANES; k++) {
        if (cuts[k] == cuts[k + 1])
            continue;
        tree->branches[number].end[k] = cuts[k + 1];
        tree->branches[number].child[k] = cuts[k + 1] - cuts[k] == 1
                                              ? ~items[cuts[k]].number
                                              : grow(tree, items, cuts[k], cuts[k + 1]);
    }
    return number;
}

BoxTree *tree_create(Scope *scope, const MovingBox *boxes, Index count) {
    BoxTree *tree = NEW(scope, BoxTree, 1);
    *tree = (BoxTree){count, .order = NEW(scope, Index, count),
                      .branches = NEW(scope, Branch, count / (LANES - 1) + MOST_LEVELS)};
    Scope *scratch = scope_open(scope);
    Item *items = NEW(scratch, Item, count);
    for (Index i = 0; i < count; i++) {
        const Vec3 sum = add(sub(boxes[i].at[0].min, boxes[0].at[0].min),
                             sub(boxes[i].at[0].max, boxes[0].at[0].min));
        items[i] = item_centered(sum, i);
    }
    grow(tree, items, 0, count);
    for (Index i = 0; i < count; i++)
        tree->order[i] = items[i].number;
    scope_close(scratch);
    tree_refit(tree, boxes);
    return tree;
}

static const MovingBox NO_BOX = {
    {{{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}},
     {{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}}},
    true};

// A box's twelve numbers are three Wides, so three transpositions put four boxes into lanes. Gives
// the bits of those that are not known.
ALWAYS_INLINE unsigned put_in_lanes(const MovingBox *const *boxes, WideBox *wide_box) {
    Wide numbers[3][LANES];
    unsigned fresh = 0;
#pragma GCC unroll 4
    for (int k = 0; k < LANES; k++) {
        fresh |= (unsigned)!boxes[k]->is_known << k;
#pragma GCC unroll 3
        for (int part = 0; part < 3; part++)
            numbers[part][k] = wide_load((const double *)boxes[k] + LANES * part);
    }
#pragma GCC unroll 3
    for (int part = 0; part < 3; part++)
        wide_transpose(numbers[part]);
#pragma GCC unroll 12
    for (int n = 0; n < 12; n++)
        (n % 6 < 3 ? wide_box->low : wide_box->high)[n / 6][n % 3] = numbers[n / LANES][n % LANES];
    return fresh;
}

// The box round all four. Its lanes go to the rows, where the least of four is one operation.
ALWAYS_INLINE void join_lanes(const WideBox *boxes, unsigned fresh, MovingBox *box) {
#pragma GCC unroll 2
    for (int t = 0; t < 2; t++) {
        const Wide *low = boxes->low[t], *high = boxes->high[t];
        Wide lows[LANES] = {low[0], low[1], low[2], low[2]};
        Wide highs[LANES] = {high[0], high[1], high[2], high[2]};
        wide_transpose(lows);
        wide_transpose(highs);
        const Wide min = wide_min(wide_min(lows[0], lows[1]), wide_min(lows[2], lows[3]));
        const Wide max = wide_max(wide_max(highs[0], highs[1]), wide_max(highs[2], highs[3]));
        box->at[t] = (Bounds){vec3(min[0], min[1], min[2]), vec3(max[0], max[1], max[2])};
    }
    box->is_known = !fresh;
}

static void lane_box(const WideBox *boxes, int k, MovingBox *box) {
    for (int t = 0; t < 2; t++)
        for (int axis = 0; axis < 3; axis++) {
            box->at[t].min.at[axis] = boxes->low[t][axis][k];
            box->at[t].max.at[axis] = boxes->high[t][axis][k];
        }
}

void tree_refit(BoxTree *tree, const MovingBox *boxes) {
    for (Branch *branch = tree->branches + tree->branch_count; branch-- > tree->branches;) {
        MovingBox joined[LANES];
        const MovingBox *children[LANES];
        for (int k = 0; k < LANES; k++) {
            const Index child = branch->child[k];
            children[k] = branch->end[k] == 0 ? &NO_BOX : child < 0 ? &boxes[~child] : &joined[k];
            if (children[k] == &joined[k])
                join_lanes(&tree->branches[child].boxes, tree->branches[child].fresh, &joined[k]);
        }
        branch->fresh = put_in_lanes(children, &branch->boxes);
    }
}

const Index *tree_order(const BoxTree *tree) {
    return tree->order;
}

void tree_renumber(BoxTree *tree) {
    for (Index place = 0; place < tree->count; place++)
        tree->order[place] = place;
    for (Branch *branch = tree->branches; branch < tree->branches + tree->branch_count; branch++)
        for (int k = 0; k < LANES; k++)
            branch->child[k] = branch->child[k] < 0 ? ~(branch->end[k] - 1) : branch->child[k];
}

// The bits of the lanes that meet one box. Its bounds lie `stride` numbers apart along the axes.
ALWAYS_INLINE unsigned lanes_meeting(const WideBox *boxes, const double *const low[2],
                                     const double *const high[2], int stride) {
    WideMask apart = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const int at = stride * axis;
        apart |= ((boxes->low[0][axis] > high[0][at]) & (boxes->low[1][axis] > high[1][at])) |
                 ((boxes->high[0][axis] < low[0][at]) & (boxes->high[1][axis] < low[1][at]));
    }
    return wide_bits(~apart);
}

ALWAYS_INLINE unsigned children_meeting(const Branch *branch, const MovingBox *box, Index from) {
    const Index *end = branch->end;
    return wide_bits((WideMask){end[0], end[1], end[2], end[3]} > (from > 0 ? from : 0)) &
           lanes_meeting(&branch->boxes, (const double *[]){box->at[0].min.at, box->at[1].min.at},
                         (const double *[]){box->at[0].max.at, box->at[1].max.at}, 1);
}

static inline void walk(const BoxTree *tree, const MovingBox *query, Index from,
                        void (*visit)(void *context, Index box), void *context,
                        const bool *is_over) {
    Index stack[LANES * MOST_LEVELS];
    stack[0] = 0;
    for (int depth = 1; depth > 0;) {
        const Branch *branch = &tree->branches[stack[--depth]];
        for (unsigned met = children_meeting(branch, query, from); met; met &= met - 1) {
            const Index child = branch->child[__builtin_ctz(met)];
            if (child < 0)
                visit(context, ~child);
            else
                stack[depth++] = child;
            if (is_over && *is_over)
                return;
        }
    }
}

void tree_visit(const BoxTree *tree, const MovingBox *query, Index from,
                void (*visit)(void *context, Index box), void *context) {
    walk(tree, query, from, visit, context, NULL);
}

void tree_visit_until(const BoxTree *tree, const MovingBox *query,
                      void (*visit)(void *context, Index box), void *context, const bool *is_over) {
    walk(tree, query, 0, visit, context, is_over);
}

// The bits of a group's boxes that meet child k.
ALWAYS_INLINE unsigned group_meeting(const WideBox *group, const Branch *branch, int k) {
    const double *low = (const double *)branch->boxes.low + k;
    const double *high = (const double *)branch->boxes.high + k;
    return lanes_meeting(group, (const double *[]){low, low + 3 * LANES},
                         (const double *[]){high, high + 3 * LANES}, LANES);
}

// The box round the group picks among a branch's children, and then each of its own has a say.
void tree_visit_group(const BoxTree *tree, const BoxGroup *group,
                      void (*visit)(void *context, unsigned lanes, Index box), void *context) {
    const MovingBox *given[LANES];
    bool is_known = !tree->branches->fresh;
    for (int k = 0; k < LANES; k++) {
        given[k] = k < group->count ? group->boxes[k] : &NO_BOX;
        is_known &= given[k]->is_known;
    }
    if (is_known)
        return;
    WideBox boxes;
    MovingBox whole;
    const unsigned fresh = put_in_lanes(given, &boxes), all = (1U << group->count) - 1;
    join_lanes(&boxes, fresh, &whole);
    Index stack[LANES * MOST_LEVELS];
    stack[0] = 0;
    for (int depth = 1; depth > 0;) {
        const Branch *branch = &tree->branches[stack[--depth]];
        unsigned met = children_meeting(branch, &whole, group->from);
        for (met &= fresh ? met : branch->fresh; met; met &= met - 1) {
            const int k = __builtin_ctz(met);
            const Index child = branch->child[k], later = branch->end[k] - group->from;
            const unsigned lanes = group_meeting(&boxes, branch, k) &
                                   (branch->fresh >> k & 1 ? all : fresh) &
                                   ((1U << (later < LANES ? later : LANES)) - 1);
            stack[depth] = child;
            depth += child >= 0 && lanes;
            if (child < 0 && lanes)
                visit(context, lanes, ~child);
        }
    }
}

static int outline_branch(const BoxTree *tree, const Branch *branch, int levels,
                          MovingBox *outline) {
    int count = 0;
    for (int k = 0; k < LANES; k++) {
        if (branch->end[k] == 0)
            continue;
        if (levels > 1 && branch->child[k] >= 0) {
            count += outline_branch(tree, &tree->branches[branch->child[k]], levels - 1,
                                    outline + count);
            continue;
        }
        lane_box(&branch->boxes, k, &outline[count]);
        outline[count++].is_known = !(branch->fresh >> k & 1);
    }
    return count;
}

int tree_outline(const BoxTree *tree, int levels, MovingBox *outline) {
    if (levels > 0 || tree->count == 0)
        return outline_branch(tree, tree->branches, levels, outline);
    join_lanes(&tree->branches->boxes, tree->branches->fresh, outline);
    return 1;
}

const BoxTree *tree_of_triangles(Scope *scope, const Triangles *surface) {
    Scope *scratch = scope_open(scope);
    MovingBox *boxes = NEW(scratch, MovingBox, surface->count);
    for (Index t = 0; t < surface->count; t++)
        boxes[t].at[0] = boxes[t].at[1] = triangle_bounds(surface, t);
    const BoxTree *tree = tree_create(scope, boxes, surface->count);
    scope_close(scratch);
    return tree;
}
