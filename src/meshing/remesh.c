#include "meshing/remesh.h"

#include "base/loop.h"
#include "base/noise.h"
#include "meshing/details.h"
#include "meshing/edits.h"
#include "meshing/features.h"

enum { MOST_ROUNDS = 40, SETTLING_ROUNDS = 8, FLIP_PASSES = 8, SMOOTHING_PASSES = 2 };

static const double LONGEST = 4.0 / 3, SHORTEST = 0.8; // in sizes
static const double JITTER = 0.1;  // of those limits, or a regular grid would be cut all at once
static const double SETTLED = 0.1; // the share of vertices that a round adds or removes

typedef struct {
    Skin skin;
    const Shape *shape;
    const Sizing *sizing;
    int seed, threads, round;
    double bias; // on the limits, to steer the number of triangles to that of equilateral ones
    Vec3 *targets;
} Remesher;

static double size_of(const Skin *skin, Index vertex) {
    return skin->vertices.items[vertex].size;
}

// In sizes.
static double span(const Remesher *remesher, Index a, Index b) {
    const Skin *skin = &remesher->skin;
    return 2 * norm(sub(skin_point(skin, a), skin_point(skin, b))) /
           (remesher->bias * (size_of(skin, a) + size_of(skin, b)));
}

static double jittered_span(const Remesher *remesher, Index side) {
    const Skin *skin = &remesher->skin;
    return span(remesher, side_from(skin, side), side_to(skin, side)) *
           (1 + JITTER * noise(remesher->seed, remesher->round, side, 0));
}

static void find_sizes(const void *context, Index begin, Index end) {
    const Remesher *remesher = context;
    for (SkinVertex *vertex = remesher->skin.vertices.items + begin; begin < end; begin++, vertex++)
        vertex->size = size_at(remesher->sizing, vertex->point);
}

// An edge that this pass has made waits for the next, after the flips.
static Index split_long_edges(Remesher *remesher) {
    Skin *skin = &remesher->skin;
    const Index old_count = skin->vertices.count;
    for (Index s = 0; s < skin->sides.count; s++)
        if (stands_for_edge(skin, s) && side_from(skin, s) < old_count &&
            side_to(skin, s) < old_count && jittered_span(remesher, s) > LONGEST)
            try_split(skin, remesher->shape, s);
    return skin->vertices.count - old_count;
}

// A very short edge may go at the price of a long one.
static bool would_stretch(const Remesher *remesher, Index side) {
    const Skin *skin = &remesher->skin;
    const Index gone = side_from(skin, side), kept = side_to(skin, side);
    const double slack = fmax(0, SHORTEST - span(remesher, gone, kept));
    FOR_FAN(spoke, skin, side) {
        const Index end = side_to(skin, spoke);
        if (span(remesher, kept, end) > fmax(LONGEST, span(remesher, gone, end)) + slack)
            return true;
    }
    return false;
}

// A vertex takes in one neighbour in a pass, so that the skin coarsens evenly.
static Index collapse_short_edges(Remesher *remesher) {
    Skin *skin = &remesher->skin;
    Scope *scratch = scope_open(skin->scope);
    bool *is_busy = NEW(scratch, bool, skin->vertices.count);
    Index count = 0;
    for (Index s = 0; s < skin->sides.count; s++) {
        const Index gone = side_from(skin, s), kept = side_to(skin, s);
        if (gone == NONE || is_busy[gone] || is_busy[kept] ||
            skin->vertices.items[gone].standing == AT_CORNER ||
            jittered_span(remesher, s) >= SHORTEST || would_stretch(remesher, s))
            continue;
        is_busy[kept] = try_collapse(skin, s);
        count += is_busy[kept];
    }
    scope_close(scratch);
    return count;
}

static double opposite_cotangent(const Skin *skin, Index side) {
    return -dot(side_vector(skin, next_side(side)), side_vector(skin, previous_side(side))) /
           norm(side_area(skin, side));
}

// Delaunay's rule: the two angles that face an edge sum to no more than a half turn.
static void flip_edges(Skin *skin) {
    Scope *scratch = scope_open(skin->scope);
    int *flipped_in = NEW(scratch, int, skin->sides.count / 3); // the last pass, for each triangle
    for (int pass = 1, last = 0; pass <= FLIP_PASSES && last == pass - 1; pass++)
        for (Index s = 0; s < skin->sides.count; s++) {
            const Index twin = side_twin(skin, s);
            if (stands_for_edge(skin, s) &&
                (flipped_in[s / 3] >= pass - 1 || flipped_in[twin / 3] >= pass - 1) &&
                opposite_cotangent(skin, s) + opposite_cotangent(skin, twin) < -1e-6 &&
                try_flip(skin, s))
                flipped_in[s / 3] = flipped_in[twin / 3] = last = pass;
        }
    scope_close(scratch);
}

// Towards the centroids of its triangles, of which those pull hardest that are too large.
static Vec3 pull_on_patch(const Skin *skin, Index first, Home *home) {
    Vec3 pull = {0};
    double weights = 0;
    FOR_FAN(side, skin, first) {
        const Vec3 area = side_area(skin, side);
        const double size = triangle_size(skin, side), weight = norm(area) / (size * size);
        const Vec3 arms = sub(side_vector(skin, side), side_vector(skin, previous_side(side)));
        pull = add_scaled(pull, weight / 3, arms);
        weights += weight;
        home->normal = add(home->normal, area);
    }
    const Vec3 normal = normalized(home->normal);
    return scale(1 / weights, add_scaled(pull, -dot(pull, normal), normal));
}

// Towards equal spans on either side.
static Vec3 pull_on_curve(const Skin *skin, Index side, Home *home) {
    const Index ahead = curve_side_after(skin, side), behind = curve_side_after(skin, ahead);
    const Vec3 forward = side_vector(skin, ahead), backward = side_vector(skin, behind);
    const double own = size_of(skin, side_from(skin, side));
    const double front = own + size_of(skin, side_to(skin, ahead));
    const double back = own + size_of(skin, side_to(skin, behind));
    const double shift = (norm(forward) * back - norm(backward) * front) / (front + back);
    home->curve = skin->sides.items[ahead].curve;
    return scale(0.6 * fabs(shift), normalized(shift > 0 ? forward : backward));
}

static void find_targets(const void *context, Index begin, Index end) {
    const Remesher *remesher = context;
    const Skin *skin = &remesher->skin;
    for (Index v = begin; v < end; v++) {
        const SkinVertex *vertex = &skin->vertices.items[v];
        Home home = {skin->sides.items[vertex->side].patch, NONE};
        const Vec3 pull = vertex->standing == ON_PATCH   ? pull_on_patch(skin, vertex->side, &home)
                          : vertex->standing == ON_CURVE ? pull_on_curve(skin, vertex->side, &home)
                                                         : vec3(0, 0, 0);
        Vec3 *target = &remesher->targets[v];
        *target = add(vertex->point, pull);
        if (!(norm(pull) > 1e-3 * vertex->size) ||
            !shape_project(remesher->shape, home, norm(pull), target))
            target->x = NAN;
    }
}

static void smooth(Remesher *remesher) {
    Skin *skin = &remesher->skin;
    Scope *scratch = scope_open(skin->scope);
    remesher->targets = NEW(scratch, Vec3, skin->vertices.count);
    parallel_for(remesher->threads, skin->vertices.count, find_targets, remesher);
    for (Index v = 0; v < skin->vertices.count; v++)
        if (is_finite(remesher->targets[v]))
            try_move(skin, v, remesher->targets[v]);
    scope_close(scratch);
    flip_edges(skin);
}

static void steer(Remesher *remesher) {
    const Skin *skin = &remesher->skin;
    double wanted = 0;
    for (Index s = 0; s < skin->sides.count; s += 3)
        wanted += norm(side_area(skin, s)) / (sqrt(0.75) * pow(triangle_size(skin, s), 2));
    remesher->bias = fmin(1.2, fmax(0.8, remesher->bias * sqrt(skin->sides.count / (3 * wanted))));
}

static void compact(Scope *scope, Skin *skin) {
    Scope *old = skin->scope;
    *skin = skin_copy(scope_open(scope), skin);
    scope_close(old);
}

// Splits wait for most collapses, or each sliver of a CAD file's fan would be cut into many. And
// smoothing waits until the triangles are about the right size, since it would wear details away.
static void settle(Scope *scope, Remesher *remesher) {
    Skin *skin = &remesher->skin;
    for (int round = 0, settled = 0; round < MOST_ROUNDS && settled < SETTLING_ROUNDS; round++) {
        remesher->round++;
        parallel_for(remesher->threads, skin->vertices.count, find_sizes, remesher);
        if (settled > 0)
            steer(remesher);
        Index changes = collapse_short_edges(remesher);
        flip_edges(skin);
        if (settled > 0 || changes < SETTLED * skin->vertices.count) {
            changes += split_long_edges(remesher);
            flip_edges(skin);
        }
        compact(scope, skin);
        settled +=
            settled > 0 || changes < SETTLED * skin->vertices.count || round > MOST_ROUNDS / 2;
        for (int pass = 0; pass < SMOOTHING_PASSES && settled > 0; pass++)
            smooth(remesher);
    }
}

Skin remesh(Scope *scope, const Shape *shape, Sizing *sizing, int seed, int threads) {
    Remesher remesher = {
        skin_copy(scope_open(scope), &shape->skin), shape, sizing, seed, threads, .bias = 1};
    Details details = {.ignores_gaps = sizing->ignores_gaps};
    sizing->details = NULL;
    settle(scope, &remesher);
    while (find_details(scope, &remesher.skin, shape, &details)) {
        sizing->details = cones_create(scope, details.cones.items, details.cones.count, 0);
        settle(scope, &remesher);
    }
    for (int pass = 0; pass < 2 * SMOOTHING_PASSES; pass++)
        smooth(&remesher);
    parallel_for(threads, remesher.skin.vertices.count, find_sizes, &remesher);
    return remesher.skin;
}
