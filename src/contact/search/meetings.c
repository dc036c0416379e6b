#include "contact/search/meetings.h"

#include "base/noise.h"

// What one thread has at hand: a few groups of askers, and pairs of theirs whose boxes have met.
enum { ASKERS_AT_ONCE = 16 * LANES };

typedef struct {
    const Meeting *meeting;
    Basket *basket;
    const Index *askers[LANES];
    PairBatch waiting; // with the smaller simplex first, or else the asker
} Round;

// Of two edges, either may be the first as far as the ranks' shares of the work go.
static bool leads(const Trait *traits, const Index *edge, const Index *other) {
    return scramble((uint64_t)traits[edge[0]].id) < scramble((uint64_t)traits[other[0]].id);
}

static void consider(const Round *round, const Index *asker, const Index *other, bool is_near) {
    const Meeting *meeting = round->meeting;
    const Points *points = meeting->tracks->points;
    const Trait *traits = points->traits;
    const int asker_size = meeting->askers.size, other_size = meeting->others.size;
    const bool asker_leads =
        meeting->kind == OBSTACLE_OTHERS || (other_size == 2 && leads(traits, asker, other));
    if ((asker_leads && meeting->kind == GUEST_ASKERS) ||
        (meeting->choice == ROD_ASKERS && !traits[*asker].is_of_rod) ||
        (meeting->choice == EITHER_A_ROD && !traits[*asker].is_of_rod && !traits[*other].is_of_rod))
        return;
    Candidate candidate = {
        .pairing = {asker_leads ? asker_size : other_size, asker_size + other_size}};
    const int split = candidate.pairing.split;
    for (int k = 0; k < candidate.pairing.count; k++)
        candidate.corners[k] =
            (asker_leads == (k < split) ? asker : other)[k < split ? k : k - split];
    if (pair_may_touch(points, candidate.corners, candidate.pairing) &&
        candidate_comes_near(points, &candidate, is_near))
        *(Candidate *)basket_add(round->basket) = candidate;
}

static void sift_waiting(Round *round) {
    const Meeting *meeting = round->meeting;
    const PairBatch *batch = &round->waiting;
    const bool is_swapped = meeting->askers.size == 3;
    const int split = is_swapped ? 1 : meeting->askers.size;
    Wide margins;
    const Separation found = tracks_separate(meeting->tracks, split, batch, &margins);
    const Points *points = meeting->tracks->points;
    for (int lane = 0; lane < batch->count; lane++) {
        const Index *first = batch->corners[lane], *second = first + split;
        const double near = margins[lane] + (split == 1 ? depth_to_list(points, *first) : 0);
        if (!(found.least[lane] > near && found.least_before[lane] > near))
            consider(round, is_swapped ? second : first, is_swapped ? first : second,
                     found.most[lane] <= near);
    }
    round->waiting.count = 0;
}

// Most boxes that meet are those of simplices with a corner in common. A guest's has another
// number, and is found out later.
ALWAYS_INLINE void queue_pair(Round *round, const Index *first, const Index *second, int split) {
    Index *corners = round->waiting.corners[round->waiting.count];
    bool is_joined = false;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        corners[k] = k < split ? first[k] : second[k - split];
        is_joined |= k >= split && (corners[k] == first[0]) | (corners[k] == first[split - 1]);
    }
    round->waiting.count += !is_joined;
    if (round->waiting.count == LANES)
        sift_waiting(round);
}

static void meet_element(void *context, unsigned lanes, Index element) {
    Round *round = context;
    const Party *others = &round->meeting->others;
    const Index *other = others->elements.corners + others->size * element;
    const int asker_size = round->meeting->askers.size;
    for (; lanes; lanes &= lanes - 1) {
        const Index *asker = round->askers[__builtin_ctz(lanes)];
        if (asker_size + others->size < 4)
            consider(round, asker, other, false);
        else if (asker_size == 2)
            queue_pair(round, asker, other, 2);
        else
            queue_pair(round, asker_size == 1 ? asker : other, asker_size == 1 ? other : asker, 1);
    }
}

static void ask(const void *context, Index stretch, Basket *basket) {
    const Meeting *meeting = context;
    const Party *askers = &meeting->askers;
    const Index begin = ASKERS_AT_ONCE * stretch, left = askers->elements.count - begin;
    const Index end = begin + (left < ASKERS_AT_ONCE ? left : ASKERS_AT_ONCE);
    Round round = {meeting, basket};
    for (Index place = begin; place < end; place += LANES) {
        BoxGroup group = {.from = meeting->kind == SAME_ELEMENTS ? place + 1 : -LANES};
        for (; group.count < LANES && place + group.count < end; group.count++) {
            const Index e = place + group.count;
            group.boxes[group.count] = &askers->boxes[e];
            round.askers[group.count] = askers->elements.corners + askers->size * e;
        }
        tree_visit_group(meeting->others.tree, &group, meet_element, &round);
    }
    if (round.waiting.count > 0)
        sift_waiting(&round);
}

Harvest hold_meeting(Scope *scope, const Meeting *meeting, Index limit) {
    const Index askers = meeting->others.elements.count > 0 ? meeting->askers.elements.count : 0;
    return parallel_harvest(scope, meeting->tracks->points->surface->model->team->threads,
                            (askers + ASKERS_AT_ONCE - 1) / ASKERS_AT_ONCE, sizeof(Candidate),
                            limit, ask, meeting);
}
