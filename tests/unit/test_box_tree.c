#include "check.h"

#include "geometry/box_tree.c" // NOLINT(bugprone-suspicious-include): to count the branches

typedef enum { SCATTERED, EQUAL, ON_A_LATTICE, FAR_AWAY, LAYOUTS } Layout;

// On the lattice, many boxes just touch.
static MovingBox random_box(Layout layout) {
    MovingBox box = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double place =
            layout == FAR_AWAY ? random_between(1e9, 1e9 + 8) : random_between(0, 8);
        for (int t = 0; t < 2; t++) {
            const double low = layout == EQUAL ? t : place + t * random_between(-1, 1);
            const double high = low + (layout == EQUAL ? 1 : random_between(0, 2));
            box.at[t].min.at[axis] = layout == ON_A_LATTICE ? round(low) : low;
            box.at[t].max.at[axis] = layout == ON_A_LATTICE ? round(high) : high;
        }
    }
    return box;
}

static bool lies_beyond(const MovingBox *a, const MovingBox *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->at[0].min.at[axis] > b->at[0].max.at[axis] &&
            a->at[1].min.at[axis] > b->at[1].max.at[axis])
            return true;
    return false;
}

static bool covers(const MovingBox *outer, const MovingBox *inner) {
    for (int t = 0; t < 2; t++)
        for (int axis = 0; axis < 3; axis++)
            if (inner->at[t].min.at[axis] < outer->at[t].min.at[axis] ||
                inner->at[t].max.at[axis] > outer->at[t].max.at[axis])
                return false;
    return true;
}

static void count_visit(void *visits, Index box) {
    ((int *)visits)[box]++;
}

static void check_query(Scope *scope, const BoxTree *tree, const MovingBox *boxes, MovingBox query,
                        Index from) {
    int *visits = NEW(scope, int, tree->count);
    tree_visit(tree, &query, from, count_visit, visits);
    for (Index place = 0; place < tree->count; place++) {
        const Index i = tree_order(tree)[place];
        const bool meets = !lies_beyond(&query, &boxes[i]) && !lies_beyond(&boxes[i], &query);
        CHECK(visits[i] == (meets && place >= from));
        visits[i] = -1; // so that a box fails if it is twice in the order
    }
}

static void count_lanes(void *visits, unsigned lanes, Index box) {
    CHECK(lanes > 0 && lanes < 1U << LANES);
    for (int k = 0; k < LANES; k++)
        ((int *)visits)[LANES * box + k] += (int)(lanes >> k & 1);
}

static void check_group(Scope *scope, const BoxTree *tree, const MovingBox *boxes, Layout layout,
                        Index from) {
    MovingBox queries[LANES];
    BoxGroup group = {(int)random_between(1, LANES + 1), .from = from};
    for (int k = 0; k < LANES; k++) {
        queries[k] = random_box(layout);
        queries[k].is_known = random_between(0, 1) < 0.6;
        group.boxes[k] = &queries[k];
    }
    int *visits = NEW(scope, int, (LANES * tree->count));
    tree_visit_group(tree, &group, count_lanes, visits);
    for (Index place = 0; place < tree->count && !failed_checks; place++)
        for (int k = 0; k < LANES; k++) {
            const Index i = tree_order(tree)[place];
            const bool meets =
                !lies_beyond(&queries[k], &boxes[i]) && !lies_beyond(&boxes[i], &queries[k]);
            const bool is_news = !queries[k].is_known || !boxes[i].is_known;
            CHECK(visits[LANES * i + k] ==
                  (meets && is_news && k < group.count && place >= from + k));
        }
}

static void check_outline(const BoxTree *tree, const MovingBox *boxes, int levels) {
    MovingBox outline[64];
    const int count = tree_outline(tree, levels, outline);
    CHECK(count <= 1 << 2 * levels && count <= tree->count);
    for (Index i = 0; i < tree->count; i++) {
        int k = 0;
        while (k < count &&
               !(covers(&outline[k], &boxes[i]) && (boxes[i].is_known || !outline[k].is_known)))
            k++;
        CHECK(k < count);
    }
}

// The tree then answers for the boxes in its order, before a refit and after.
static void check_renumbering(Scope *scope, BoxTree *tree, const MovingBox *boxes, Layout layout) {
    MovingBox *sorted = NEW(scope, MovingBox, tree->count);
    for (Index place = 0; place < tree->count; place++)
        sorted[place] = boxes[tree_order(tree)[place]];
    tree_renumber(tree);
    for (Index place = 0; place < tree->count; place++)
        CHECK(tree_order(tree)[place] == place);
    check_query(scope, tree, sorted, random_box(layout), 0);
    static const double KNOWN_SHARES[] = {0, 0.5, 0.97, 1};
    for (int k = 0; k < COUNT_OF(KNOWN_SHARES); k++) {
        for (Index place = 0; place < tree->count; place++)
            sorted[place].is_known = random_between(0, 1) < KNOWN_SHARES[k];
        tree_refit(tree, sorted);
        check_group(scope, tree, sorted, layout, -LANES);
        check_group(scope, tree, sorted, layout, (Index)random_between(0, tree->count + 1));
        check_outline(tree, sorted, k);
    }
}

static void check_tree(Scope *parent, Index count, Layout layout) {
    Scope *scope = scope_open(parent);
    MovingBox *boxes = NEW(scope, MovingBox, count);
    BoxTree *tree = NULL;
    for (int refits = 0; refits < 2; refits++) {
        for (Index i = 0; i < count; i++)
            boxes[i] = random_box(layout);
        if (tree)
            tree_refit(tree, boxes);
        else
            tree = tree_create(scope, boxes, count);
        const Bounds everything = {empty_bounds().max, empty_bounds().min};
        check_query(scope, tree, boxes, (MovingBox){{everything, everything}}, 0);
        for (int round = 0; round < 8; round++)
            check_query(scope, tree, boxes, random_box(layout),
                        round % 2 * (Index)random_between(0, count + 1));
        for (int levels = 0; levels <= 3; levels++)
            check_outline(tree, boxes, levels);
    }
    check_group(scope, tree, boxes, layout, count / 2);
    check_renumbering(scope, tree, boxes, layout);
    // Only the last branch of a level may have a free lane.
    CHECK(tree->branch_count <= count / 3.0 + 1 + log(count + 1) / log(4));
    scope_close(scope);
}

static void all(void *scope) {
    for (Layout layout = 0; layout < LAYOUTS; layout++) {
        for (Index count = 0; count < 280; count++)
            check_tree(scope, count, layout);
        check_tree(scope, 4096 + 1024 + 256 + 64 + 16 + 4 + 2, layout);
    }
}

int main(void) {
    return run_tests(all);
}
