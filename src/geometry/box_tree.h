// A hierarchy of moving boxes, four to a node.
//
// A moving box is a box at the start of a straight motion and one at its end. Two are apart if one
// lies beyond the other, on the same side, at both times. So things that move together do not meet,
// however far they go.
#pragma once

#include "base/scope.h"
#include "base/wide.h"
#include "geometry/triangles.h"

typedef struct {
    Bounds at[2];
    bool is_known; // to an earlier search, so that it need not meet another such in a group
} MovingBox;

typedef struct BoxTree BoxTree;

BoxTree *tree_create(Scope *scope, const MovingBox *boxes, Index count);
// For as many boxes as before, which have moved. It stays right, but grows slow if they mix.
void tree_refit(BoxTree *tree, const MovingBox *boxes);

// The boxes' numbers, in an order that keeps near ones together.
const Index *tree_order(const BoxTree *tree);

// Gives each box the number of its place in that order, so that a refit streams through them.
void tree_renumber(BoxTree *tree);

// Calls visit(context, i) for each box that meets `query`, and comes at or after `from` in the
// tree's order. Safe on any thread.
void tree_visit(const BoxTree *tree, const MovingBox *query, Index from,
                void (*visit)(void *context, Index box), void *context);
// The same for all boxes, until visit() has set `is_over`.
void tree_visit_until(const BoxTree *tree, const MovingBox *query,
                      void (*visit)(void *context, Index box), void *context, const bool *is_over);

// Boxes that go through a tree together, which is fastest if they lie near each other. The k-th is
// only to meet those at or after `from` + k in the tree's order.
typedef struct {
    int count;
    const MovingBox *boxes[LANES];
    Index from;
} BoxGroup;

// Calls visit(context, lanes, i) for each box that meets any: the k-th if `lanes` has bit k.
void tree_visit_group(const BoxTree *tree, const BoxGroup *group,
                      void (*visit)(void *context, unsigned lanes, Index box), void *context);

// Gives at most 4^levels boxes that cover all the tree's, and their number.
int tree_outline(const BoxTree *tree, int levels, MovingBox *outline);

// For things that stand still.
const BoxTree *tree_of_triangles(Scope *scope, const Triangles *surface);

static inline MovingBox box_about(Vec3 point, double margin) {
    const Bounds bounds = bounds_with_margin((Bounds){point, point}, margin);
    return (MovingBox){{bounds, bounds}};
}
