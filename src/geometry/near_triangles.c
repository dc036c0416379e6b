#include "geometry/near_triangles.h"

#include "geometry/halving.h"

enum { LEAF_SIZE = 4, LEAST_FAN = 16, NO_HUB = -1 };

typedef struct {
    Mat3 axes;
    Vec3 center, half;
    Index begin, end; // of its items
    Index second;     // child, or 0 in a leaf; the first comes next
    // The corner that all its triangles have, if they are of one fan, and the bounds of the unit
    // vectors from there into them.
    Index hub;
    Bounds directions;
} Node;

typedef struct {
    const Triangles *surface;
    double gap;
    Index *hub; // of each triangle
    Item *items;
    LIST(Node) nodes;
    PairVisitor *visit;
    void *context;
} Tree;

static Vec3 corner_of(const Tree *tree, Index t, int k) {
    return tree->surface->points[tree->surface->corners[3 * t + k % 3]];
}

// As bounds_include(), whose care for NaN takes most of the time here.
static void widen(Bounds *bounds, Vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        const double x = point.at[axis], low = bounds->min.at[axis], high = bounds->max.at[axis];
        bounds->min.at[axis] = x < low ? x : low;
        bounds->max.at[axis] = x > high ? x : high;
    }
}

// Along the triangle's longest edge, across it, and along the normal.
static Mat3 axes_of(const Tree *tree, Index t) {
    Vec3 edges[3], longest = {0};
    for (int k = 0; k < 3; k++) {
        edges[k] = sub(corner_of(tree, t, k + 1), corner_of(tree, t, k));
        longest = dot(edges[k], edges[k]) > dot(longest, longest) ? edges[k] : longest;
    }
    const Vec3 along = normalized(longest);
    const Vec3 across = normalized(cross(cross(edges[0], edges[1]), along));
    return (Mat3){{along, across, cross(along, across)}};
}

static void fit_box(const Tree *tree, Node *node) {
    const Index middle = tree->items[node->begin + (node->end - node->begin) / 2].number;
    const Vec3 origin = corner_of(tree, middle, 0);
    const Mat3 axes = node->axes = axes_of(tree, middle);
    Bounds bounds = empty_bounds();
    for (Index i = node->begin; i < node->end; i++)
        for (int k = 0; k < 3; k++)
            widen(&bounds, apply(axes, sub(corner_of(tree, tree->items[i].number, k), origin)));
    bounds = bounds_with_margin(bounds, tree->gap);
    node->center = add(origin, apply_transposed(axes, scale(0.5, add(bounds.min, bounds.max))));
    node->half = scale(0.5, sub(bounds.max, bounds.min));
}

// An arc of the unit sphere lies within its sagitta of its chord.
static void include_directions(const Tree *tree, Index t, Bounds *directions) {
    int k = 0;
    while (tree->surface->corners[3 * t + k] != tree->hub[t])
        k++;
    const Vec3 a = sub(corner_of(tree, t, k + 1), corner_of(tree, t, k));
    const Vec3 b = sub(corner_of(tree, t, k + 2), corner_of(tree, t, k));
    const double sagitta = 1 - norm(add(normalized(a), normalized(b))) / 2;
    Bounds arc = empty_bounds();
    widen(&arc, normalized(a));
    widen(&arc, normalized(b));
    arc = bounds_with_margin(arc, sagitta + tree->gap / fmin(norm(a), norm(b)));
    widen(directions, arc.min);
    widen(directions, arc.max);
}

static Index common_hub(const Tree *tree, Index begin, Index end) {
    const Index hub = tree->hub[tree->items[begin].number];
    for (Index i = begin + 1; i < end && hub != NO_HUB; i++)
        if (tree->hub[tree->items[i].number] != hub)
            return NO_HUB;
    return hub;
}

static Item item_at(const Tree *tree, Index t, Vec3 point) {
    return item_centered(sub(point, tree->surface->points[tree->surface->corners[0]]), t);
}

static Item item_at_center(const Tree *tree, Index t) {
    const Vec3 sum = add(corner_of(tree, t, 0), add(corner_of(tree, t, 1), corner_of(tree, t, 2)));
    return item_at(tree, t, scale(1.0 / 3, sum));
}

// The triangles of a fan count as lying at its hub until they are alone in a node.
static Index grow(Scope *scope, Tree *tree, Index begin, Index end) {
    Node node = {.begin = begin, .end = end, .hub = common_hub(tree, begin, end)};
    node.directions = empty_bounds();
    for (Index i = begin; i < end && node.hub != NO_HUB; i++) {
        tree->items[i] = item_at_center(tree, tree->items[i].number);
        include_directions(tree, tree->items[i].number, &node.directions);
    }
    const Index number = tree->nodes.count, middle = begin + (end - begin) / 2;
    (void)APPEND(scope, tree->nodes);
    if (end - begin > LEAF_SIZE) {
        cut_items(tree->items, begin, middle, end);
        grow(scope, tree, begin, middle);
        node.second = grow(scope, tree, middle, end);
    }
    fit_box(tree, &node);
    tree->nodes.items[number] = node;
    return number;
}

static double reach_along(const Node *node, Vec3 axis) {
    const Vec3 local = apply(node->axes, axis);
    return dot(node->half, vec3(fabs(local.x), fabs(local.y), fabs(local.z)));
}

// Tries the axes of both boxes, and the one square to their first.
static bool are_apart(const Node *a, const Node *b) {
    if (a->hub != NO_HUB && a->hub == b->hub)
        return !bounds_meet(a->directions, b->directions);
    const Vec3 between = sub(b->center, a->center);
    for (int k = 0; k < 3; k++)
        if (fabs(dot(between, a->axes.row[k])) > a->half.at[k] + reach_along(b, a->axes.row[k]) ||
            fabs(dot(between, b->axes.row[k])) > b->half.at[k] + reach_along(a, b->axes.row[k]))
            return true;
    const Vec3 square = cross(a->axes.row[0], b->axes.row[0]);
    return fabs(dot(between, square)) > reach_along(a, square) + reach_along(b, square);
}

static Bounds bounds_of_item(const Tree *tree, Index i) {
    Bounds bounds = empty_bounds();
    for (int k = 0; k < 3; k++)
        widen(&bounds, corner_of(tree, tree->items[i].number, k));
    return bounds;
}

static bool visit_leaves(const Tree *tree, const Node *a, const Node *b) {
    Bounds others[LEAF_SIZE];
    for (Index j = b->begin; j < b->end; j++)
        others[j - b->begin] = bounds_with_margin(bounds_of_item(tree, j), tree->gap);
    for (Index i = a->begin; i < a->end; i++) {
        const Bounds own = bounds_of_item(tree, i);
        for (Index j = b->begin; j < b->end; j++)
            if ((a != b || j > i) && bounds_meet(own, others[j - b->begin]) &&
                !tree->visit(tree->context, tree->items[i].number, tree->items[j].number))
                return false;
    }
    return true;
}

static bool visit_between(const Tree *tree, const Node *a, const Node *b) {
    if (are_apart(a, b))
        return true;
    if (!a->second && !b->second)
        return visit_leaves(tree, a, b);
    const bool splits_a = a->end - a->begin > b->end - b->begin;
    const Node *split = splits_a ? a : b, *whole = splits_a ? b : a;
    return visit_between(tree, split + 1, whole) &&
           visit_between(tree, tree->nodes.items + split->second, whole);
}

static void find_hubs(Scope *scope, Tree *tree, const Index *chosen, Index count) {
    const Triangles *surface = tree->surface;
    Index *valence = NEW(scope, Index, surface->point_count);
    for (Index k = 0; k < 3 * surface->count; k++)
        valence[surface->corners[k]]++;
    for (Index i = 0; i < count; i++) {
        const Index t = chosen[i], *corners = surface->corners + 3 * t;
        Index hub = corners[0];
        for (int k = 1; k < 3; k++)
            hub = valence[corners[k]] > valence[hub] ? corners[k] : hub;
        const bool is_fan = valence[hub] >= LEAST_FAN;
        tree->hub[t] = is_fan ? hub : NO_HUB;
        tree->items[i] = is_fan ? item_at(tree, t, surface->points[hub]) : item_at_center(tree, t);
    }
}

void visit_near_triangles(Scope *scope, const Triangles *surface, const Index *chosen, Index count,
                          double gap, PairVisitor *visit, void *context) {
    if (count < 2)
        return;
    Scope *scratch = scope_open(scope);
    Tree tree = {surface,
                 gap,
                 NEW(scratch, Index, surface->count),
                 NEW(scratch, Item, count),
                 .visit = visit,
                 .context = context};
    find_hubs(scratch, &tree, chosen, count);
    grow(scratch, &tree, 0, count);
    const Node *nodes = tree.nodes.items;
    for (const Node *node = nodes; node < nodes + tree.nodes.count; node++)
        if (!(node->second ? visit_between(&tree, node + 1, nodes + node->second)
                           : visit_leaves(&tree, node, node)))
            break;
    scope_close(scratch);
}
