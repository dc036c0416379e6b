#include "contact/search/tracks.h"

#include "base/loop.h"
#include "contact/search/pair.h"

#include <float.h>

typedef struct {
    Tracks tracks;
    const Vec3 *to;
    double widest; // of the bodies' distances
} Laying;

// A pair's width is the smaller of its sides' distances, so each side takes half of its own. An
// obstacle has none, and takes half of any body's.
static void lay_tracks(const void *context, Index begin, Index end) {
    const Laying *laying = context;
    const Points *points = laying->tracks.points;
    const Index before = points->surface->obstacle_points;
    for (Index point = begin - before; point < end - before; point++) {
        const Trait *trait = &points->traits[point];
        const double width = (point < 0 ? laying->widest : trait->distance) / 2;
        const double margin = trait->radius + trait->reach + FOLLOWED_WIDTHS * width + trait->pad;
        const Vec3 from = add(trait->rest, points->safe[point]),
                   to = add(trait->rest, laying->to[point]);
        laying->tracks.of[point].at[0] = (Wide){from.x, from.y, from.z, margin};
        laying->tracks.of[point].at[1] = (Wide){to.x, to.y, to.z};
    }
}

Tracks tracks_create(Scope *scope, const Points *points, const Vec3 *to) {
    const Surface *surface = points->surface;
    const Model *model = surface->model;
    Laying laying = {{points, NEW_RAW(scope, Track, surface->obstacle_points + points->count) +
                                  surface->obstacle_points},
                     to};
    for (int b = 0; b < model->scene->body_count; b++)
        laying.widest = fmax(laying.widest, contact_distance(model->scene, &model->bodies[b]));
    parallel_for(model->team->threads, surface->obstacle_points + points->count, lay_tracks,
                 &laying);
    return laying.tracks;
}

typedef struct {
    const Tracks *tracks;
    const Index *corners;
    int size;
    MovingBox *boxes;
} Boxing;

ALWAYS_INLINE void store_bounds(Bounds *bounds, Wide low, Wide high) {
    wide_store(bounds->min.at, low); // whose fourth lane the next store replaces
    bounds->max = vec3(high[0], high[1], high[2]);
}

static void fill_boxes(const void *context, Index begin, Index end) {
    const Boxing boxing = *(const Boxing *)context;
    const Points *points = boxing.tracks->points;
    for (Index e = begin; e < end; e++) {
        const Index *corners = boxing.corners + boxing.size * e;
        const Track *first = &boxing.tracks->of[corners[0]];
        Wide low[2] = {first->at[0], first->at[1]}, high[2] = {low[0], low[1]};
        int is_fresh = points->is_fresh[corners[0]];
        for (int k = 1; k < boxing.size; k++) {
            const Track *track = &boxing.tracks->of[corners[k]];
            is_fresh |= points->is_fresh[corners[k]];
#pragma GCC unroll 2
            for (int t = 0; t < 2; t++) {
                low[t] = wide_min(low[t], track->at[t]);
                high[t] = wide_max(high[t], track->at[t]);
            }
        }
        const double margin =
            high[0][3] + (boxing.size == 1 ? depth_to_list(points, corners[0]) : 0);
        store_bounds(&boxing.boxes[e].at[0], low[0] - margin, high[0] + margin);
        store_bounds(&boxing.boxes[e].at[1], low[1] - margin, high[1] + margin);
        boxing.boxes[e].is_known = !is_fresh;
    }
}

MovingBox *tracks_boxes(Scope *scope, const Tracks *tracks, Elements elements, int dimension) {
    const Boxing boxing = {tracks, elements.corners, dimension + 1,
                           NEW_RAW(scope, MovingBox, elements.count)};
    parallel_for(tracks->points->surface->model->team->threads, elements.count, fill_boxes,
                 &boxing);
    return boxing.boxes;
}

Separation tracks_separate(const Tracks *tracks, int split, const PairBatch *batch, Wide *margins) {
    WideVec at[2][4];
    Wide own[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
#pragma GCC unroll 2
        for (int t = 0; t < 2; t++) {
            Wide rows[LANES];
#pragma GCC unroll 4
            for (int lane = 0; lane < LANES; lane++)
                rows[lane] = tracks->of[batch->corners[lane < batch->count ? lane : 0][k]].at[t];
            wide_transpose(rows);
            at[t][k].at[0] = rows[0];
            at[t][k].at[1] = rows[1];
            at[t][k].at[2] = rows[2];
            own[k] = t == 0 ? rows[3] : own[k];
        }
    const Wide far = wide_max(own[2], own[3]);
    *margins = split == 1 ? own[0] + wide_max(own[1], far) : wide_max(own[0], own[1]) + far;

    // Each position is off by ε of its size, and so is each of a few dozen steps that follow.
    Wide size = {0};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        size += wide_dot(at[0][k], at[0][k]) + wide_dot(at[1][k], at[1][k]);
    const Wide blur = 64 * DBL_EPSILON * wide_sqrt(size);
    const Separation found = separation_of(split, at[0], at[1]);
    return (Separation){found.most + blur, found.least - blur, found.least_before - blur};
}
