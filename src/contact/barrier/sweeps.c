#include "contact/barrier/sweeps.h"

#include "base/loop.h"
#include "contact/search/tracks.h"
#include "geometry/sweep.h"

static double hit_time(const Candidate *candidate, Range range, const Vec3 *from, const Vec3 *to,
                       Closest *closest) {
    *closest = closest_points(candidate->pairing, from);
    const double solid = range_extent(range, 0);
    const double least = HIT_SHARE * fmin(closest->distance - solid, range.width);
    return sweep(candidate->pairing, from, to, solid + least, solid + 2 * least, closest);
}

Closest closest_at_hit(const Points *points, const Candidate *candidate) {
    Vec3 from[4], to[4];
    candidate_corners(points, candidate, points->safe, from);
    candidate_corners(points, candidate, points->end, to);
    Closest closest;
    hit_time(candidate, candidate_range(points, candidate), from, to, &closest);
    return closest;
}

typedef struct {
    const Nearby *nearby;
    Tracks tracks;
    double *times;
} Pass;

// Most pairs are kept apart all the way by the plane that parts them at the end.
static double sweep_exactly(const Points *points, const Candidate *candidate) {
    const Range range = candidate_range(points, candidate);
    Vec3 from[4], to[4];
    candidate_corners(points, candidate, points->safe, from);
    candidate_corners(points, candidate, points->end, to);
    Closest closest = closest_points(candidate->pairing, to);
    const bool is_near = closest.distance < range_extent(range, FOLLOWED_WIDTHS);
    const double harmless = range_extent(range, 2 * HIT_SHARE);
    const double time = are_apart_along(candidate->pairing, from, closest.normal, harmless) &&
                                are_apart_along(candidate->pairing, to, closest.normal, harmless)
                            ? 1
                            : hit_time(candidate, range, from, to, &closest);
    return time < 1 ? time : is_near ? ENDS_NEAR : ENDS_FAR;
}

typedef struct {
    PairBatch batch;
    Index numbers[LANES]; // of its candidates
} Queue;

// Bounds settle nearly all of them.
static void sweep_queue(const Pass *pass, int split, Queue *queue) {
    const Points *points = pass->nearby->points;
    Wide margins;
    const Separation found = tracks_separate(&pass->tracks, split, &queue->batch, &margins);
    for (int lane = 0; lane < queue->batch.count; lane++) {
        const Candidate *candidate = &pass->nearby->candidates[queue->numbers[lane]];
        const Range range = candidate_range(points, candidate);
        const double harmless = range_extent(range, 2 * HIT_SHARE);
        const double followed = range_extent(range, FOLLOWED_WIDTHS);
        const bool is_near = found.most[lane] < followed;
        const bool is_settled = (found.least_before[lane] > harmless) &
                                (found.least[lane] > (is_near ? harmless : followed));
        pass->times[queue->numbers[lane]] = !is_settled ? sweep_exactly(points, candidate)
                                            : is_near   ? ENDS_NEAR
                                                        : ENDS_FAR;
    }
    queue->batch.count = 0;
}

static void sweep_some(const void *context, Index begin, Index end) {
    const Pass *pass = context;
    Queue queues[2] = {0}; // by their split
    for (Index c = begin; c < end; c++) {
        const Candidate *candidate = &pass->nearby->candidates[c];
        const int split = candidate->pairing.split;
        if (candidate->pairing.count < 4 || split == 3) {
            pass->times[c] = sweep_exactly(pass->nearby->points, candidate);
            continue;
        }
        Queue *queue = &queues[split - 1];
        memcpy(queue->batch.corners[queue->batch.count], candidate->corners, sizeof(Index[4]));
        queue->numbers[queue->batch.count++] = c;
        if (queue->batch.count == LANES)
            sweep_queue(pass, split, queue);
    }
    for (int split = 1; split <= 2; split++)
        if (queues[split - 1].batch.count > 0)
            sweep_queue(pass, split, &queues[split - 1]);
}

static double *earliest_hits(Scope *scope, const Nearby *nearby, const double *times) {
    const Points *points = nearby->points;
    double *earliest = NEW(scope, double, points->count);
    for (Index node = 0; node < points->count; node++)
        earliest[node] = 1;
    for (Index c = 0; c < nearby->count; c++) {
        const Candidate *candidate = &nearby->candidates[c];
        for (int k = 0; times[c] < 1 && k < candidate->pairing.count && candidate->corners[k] >= 0;
             k++)
            earliest[candidate->corners[k]] = fmin(earliest[candidate->corners[k]], times[c]);
    }
    halo_collect(&points->halo, 1, MPI_MIN, earliest);
    halo_share(&points->halo, sizeof(double), earliest);
    return earliest;
}

Sweeps sweep_candidates(Scope *scope, const Nearby *nearby) {
    const Team *team = nearby->points->surface->model->team;
    Sweeps sweeps = {NEW_RAW(scope, double, nearby->count)};
    const Points *points = nearby->points;
    if (nearby->count > 0)
        parallel_for(team->threads, nearby->count, sweep_some,
                     &(Pass){nearby, tracks_create(scope, points, points->end), sweeps.times});
    double negated = -1;
    for (Index c = 0; c < nearby->count; c++)
        negated = -sweeps.times[c] > negated ? -sweeps.times[c] : negated;
    team_max(team, &negated, 1);
    sweeps.first = -negated;
    if (sweeps.first < 1)
        sweeps.earliest = earliest_hits(scope, nearby, sweeps.times);
    return sweeps;
}
