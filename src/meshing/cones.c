// By branch and bound in a tree that halves the cones.
#include "meshing/cones.h"

#include "geometry/halving.h"
#include "geometry/triangles.h"

enum { LEAF_SIZE = 8 };

// A branch is skipped unless it could lower the answer by this share. Far from a smooth surface
// many cones are almost equally low.
static const double ACCURACY = 0.01;

typedef struct {
    Bounds bounds;
    double lowest;
} Branch;

struct Cones {
    Index count;
    double blunt;
    Cone *cones;
    Branch *branches; // the halves of branch b are 2b and 2b + 1
};

static void grow(Cones *tree, const Cone *cones, Item *items, Index b, Index begin, Index end) {
    Branch *branch = &tree->branches[b];
    *branch = (Branch){empty_bounds(), INFINITY};
    for (Index k = begin; k < end; k++) {
        tree->cones[k] = cones[items[k].number];
        bounds_include(&branch->bounds, tree->cones[k].tip);
        branch->lowest = fmin(branch->lowest, tree->cones[k].height);
    }
    if (end - begin <= LEAF_SIZE)
        return;
    const Index middle = (begin + end) / 2;
    cut_items(items, begin, middle, end);
    grow(tree, cones, items, 2 * b, begin, middle);
    grow(tree, cones, items, 2 * b + 1, middle, end);
}

const Cones *cones_create(Scope *scope, const Cone *cones, Index count, double blunt) {
    Cones *tree = NEW(scope, Cones, 1);
    *tree = (Cones){count, blunt, NEW(scope, Cone, count),
                    NEW(scope, Branch, 4 * (count / LEAF_SIZE + 1))};
    Scope *scratch = scope_open(scope);
    Item *items = NEW(scratch, Item, count);
    for (Index k = 0; k < count; k++)
        items[k] = item_centered(sub(cones[k].tip, cones[0].tip), k);
    grow(tree, cones, items, 1, 0, count);
    scope_close(scratch);
    return tree;
}

typedef struct {
    const Cones *tree;
    double slope;
    Vec3 point;
    double least;
} Query;

static double rise(const Query *query, Vec3 offset) {
    const double distance = norm(offset) - query->tree->blunt;
    return distance > 0 ? query->slope * distance : 0;
}

static double lower_bound(const Query *query, Index b) {
    const Branch *branch = &query->tree->branches[b];
    Vec3 offset;
    for (int axis = 0; axis < 3; axis++) {
        const double below = branch->bounds.min.at[axis] - query->point.at[axis];
        const double above = query->point.at[axis] - branch->bounds.max.at[axis];
        offset.at[axis] = below > 0 ? below : above > 0 ? above : 0;
    }
    return branch->lowest + rise(query, offset);
}

static void descend(Query *query, Index b, Index begin, Index end) {
    if (end - begin <= LEAF_SIZE) {
        for (const Cone *cone = query->tree->cones + begin; begin < end; begin++, cone++) {
            const double height = cone->height + rise(query, sub(cone->tip, query->point));
            query->least = height < query->least ? height : query->least;
        }
        return;
    }
    const Index cuts[3] = {begin, (begin + end) / 2, end};
    const double bounds[2] = {lower_bound(query, 2 * b), lower_bound(query, 2 * b + 1)};
    for (int turn = 0, half = bounds[1] < bounds[0]; turn < 2; turn++, half = !half)
        if (bounds[half] < (1 - ACCURACY) * query->least)
            descend(query, 2 * b + half, cuts[half], cuts[half + 1]);
}

double cones_height(const Cones *cones, double slope, Vec3 point, double most) {
    Query query = {cones, slope, point, most};
    descend(&query, 1, 0, cones->count);
    return query.least;
}
