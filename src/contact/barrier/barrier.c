#include "contact/barrier/barrier.h"

#include "contact/barrier/shares.h"
#include "contact/barrier/spring.h"
#include "contact/barrier/sweeps.h"

// `safe` goes this share of the way to the first hit.
static const double CAUTION = 0.8;
// While `end` is deep in something, it waits if that is less than this share of its way, which
// would only use up a gap.
static const double LEAST_ADVANCE = 0.003;

typedef struct {
    const Contact *contact;
    const Points *points;
    Sweeps sweeps;
    Way way; // of a pair that is not hit
} Pass;

static Draft draft_at_end(const Pass *pass, const Candidate *candidate, const Closest *closest,
                          Range range) {
    const double distance = linear_distance(pass->points, candidate, closest, pass->points->end);
    return draft_of_pair(pass->contact, candidate, closest, distance - range_extent(range, 0));
}

// What follows a vertex's first hit happens on the wrong side of it. So a new pair counts only if
// it is the first hit of one of its vertices, or if none of them is hit at all.
static bool is_credible(const Pass *pass, Index vertex, const Touch *touch, double time) {
    double soonest = 1, latest = 0;
    for (int k = 0; k < touch->pair.pairing.count && touch->pair.corners[k] >= 0; k++) {
        soonest = fmin(soonest, pass->sweeps.earliest[touch->pair.corners[k]]);
        latest = fmax(latest, pass->sweeps.earliest[touch->pair.corners[k]]);
    }
    if (time <= (time < 1 ? latest : soonest))
        return true;
    const Touch *before = touches_find(touches_before(pass->contact), vertex, touch->ids);
    return before && (before->memory.push > 0 || before->margin > 0);
}

// Shares that came and went with every slight move would keep Newton's method from converging, and
// a pile from coming to rest. So a share falls only as its pair slips, and late in a step not at
// all.
static double lasting_share(const Contact *contact, Index vertex, const Draft *draft,
                            double width) {
    enum { EARLY_REVISIONS = 5 };
    const bool is_early = contact->revisions < EARLY_REVISIONS;
    const Touch *before =
        touches_find(is_early ? &contact->past : &contact->now, vertex, draft->touch.ids);
    if (!before)
        return 0;
    const double slip = norm(cross(draft->touch.memory.normal, draft_way(contact, draft)));
    return before->memory.share - (is_early ? 2 * slip / width : 0);
}

// Closest points may still leap to and fro, where the answer lies at a kink between them. So the
// longer a step takes, the more slowly they follow.
static void steady(const Contact *contact, Index vertex, Draft *draft) {
    enum { FREE_REVISIONS = 12 };
    const Touch *before = contact->revisions > FREE_REVISIONS
                              ? touches_find(&contact->now, vertex, draft->touch.ids)
                              : NULL;
    Closest closest = draft->touch.closest;
    if (!before || before->margin > 0 || dot(before->closest.normal, closest.normal) < ALIKE_COSINE)
        return;
    const double lag = 1 - 1 / (1 + 0.5 * (contact->revisions - FREE_REVISIONS));
    closest.normal =
        normalized(add_scaled(closest.normal, lag, sub(before->closest.normal, closest.normal)));
    for (int k = 0; k < draft->touch.pair.pairing.count; k++)
        closest.weights[k] += lag * (before->closest.weights[k] - closest.weights[k]);
    *draft = draft_of_pair(contact, &draft->touch.pair, &closest, draft->touch.gap);
}

// A pair that is hit is made linear where that happens, and so may have a gap below zero.
static void touch_pair(const Pass *pass, Index vertex, Index c, Basket *basket) {
    const Points *points = pass->points;
    const Candidate *candidate = &pass->contact->nearby->candidates[c];
    const Range range = candidate_range(points, candidate);
    const double time = pass->sweeps.times[c];
    Vec3 to[4];
    candidate_corners(points, candidate, points->end, to);
    const Closest closest =
        time < 1 ? closest_at_hit(points, candidate) : closest_points(candidate->pairing, to);
    Draft draft = draft_at_end(pass, candidate, &closest, range);
    double share = 1;
    if (time == ENDS_NEAR) {
        share = pair_share(pass->contact->nearby, pass->sweeps.times, c, to, &closest, range);
        const double lasting = lasting_share(pass->contact, vertex, &draft, range.width);
        if (lasting > share)
            share = fmin(lasting, most_share(candidate->pairing, to, range));
        if (share > 0)
            steady(pass->contact, vertex, &draft);
    }
    if (share == 0)
        return;
    if (pass->way == WAY_IS_CLEAR ||
        (is_credible(pass, vertex, &draft.touch, time) &&
         (time < 1 || linear_distance(points, candidate, &closest, points->safe) > 0)))
        *(Touch *)basket_add(basket) =
            barrier_spring(pass->contact, vertex, draft, range.width, share,
                           time < 1 ? WAY_IS_BLOCKED_HERE : pass->way);
}

static bool is_made(const Basket *basket, Index first, const Touch *touch) {
    for (Index k = first; k < basket_count(basket); k++)
        if (compare_touches(basket_item(basket, k), touch) == 0)
            return true;
    return false;
}

// An iteration may throw a pair far apart. Forgotten, it would only be hit again. One that was hit
// even keeps its plane until the way is clear.
static void keep_touch(const Pass *pass, Index vertex, const Touch *touch, Basket *basket) {
    const Candidate *pair = &touch->pair;
    const Range range = candidate_range(pass->points, pair);
    Closest closest = touch->closest;
    if (pass->way == WAY_IS_CLEAR || touch->margin == 0) {
        closest = candidate_closest(pass->points, pair, pass->points->end);
        if (closest.distance < range_extent(range, FOLLOWED_WIDTHS) ||
            dot(closest.normal, touch->memory.normal) < ALIKE_COSINE)
            return;
    }
    const double share = pair->pairing.count < 4 || is_within_both(&closest) ? 1 : 0.5;
    Touch *kept = basket_add(basket);
    *kept = barrier_spring(pass->contact, vertex, draft_at_end(pass, pair, &closest, range),
                           range.width, share, pass->way);
    kept->is_kept = true;
}

static void touch_walls(const Pass *pass, Index vertex, Index node, Basket *basket) {
    const Contact *contact = pass->contact;
    const Points *points = pass->points;
    const Scene *scene = contact->model->scene;
    const Trait *trait = &points->traits[node];
    const Range range = range_fitted(range_at_walls(trait), points->fit[node]);
    for (int o = 0; o < scene->obstacle_count; o++) {
        const Obstacle *obstacle = &contact->surface->obstacles[o];
        for (int wall = walls_against(contact->surface, trait, o); wall-- > 0;) {
            const Clearance clearance =
                wall_swept_clearance(obstacle, wall, &contact->from[o], &contact->to[o],
                                     point_position(points, points->start, node),
                                     point_position(points, points->end, node));
            const double gap = clearance.distance - range.thickness;
            if (gap < FOLLOWED_WIDTHS * range.width + 4 * trait->pad)
                *(Touch *)basket_add(basket) = barrier_spring(
                    contact, vertex, draft_of_wall(contact, node, o, wall, clearance.normal, gap),
                    range.width, 1, WAY_IS_CLEAR);
        }
    }
}

static void touch_vertex(const void *context, Index vertex, Basket *basket) {
    const Pass *pass = context;
    const Contact *contact = pass->contact;
    const Index node = contact->surface->own[POINTS].corners[vertex], first = basket_count(basket);
    for (Index c = contact->nearby->first[node]; c < contact->nearby->first[node + 1]; c++)
        if (pass->sweeps.times[c] != ENDS_FAR)
            touch_pair(pass, vertex, c, basket);
    const TouchRun before = touches_of(&contact->now, vertex);
    for (const Touch *touch = before.begin; touch != before.end; touch++)
        if (touch_other_corners(touch) > 0 && (touch->memory.push > 0 || touch->is_kept) &&
            !is_made(basket, first, touch))
            keep_touch(pass, vertex, touch, basket);
    touch_walls(pass, vertex, node, basket);
}

static void advance_safely(Points *points, double share) {
    for (Index point = -points->surface->obstacle_points; point < points->count; point++)
        points->safe[point] = share == 1 ? points->end[point]
                                         : add_scaled(points->safe[point], share,
                                                      sub(points->end[point], points->safe[point]));
}

// Over all ranks.
typedef struct {
    double deep, astray, crushed, overflowed;
} Tally;

static Tally tally_touches(const Contact *contact, bool fits) {
    Tally tally = {.overflowed = !fits};
    for (Index k = 0; k < contact->now.count; k++) {
        const Touch *touch = &contact->now.items[k];
        tally.deep += touch->is_deep;
        tally.astray += touch->is_astray;
        tally.crushed += barrier_is_crushed(contact, touch);
    }
    TEAM_SUM(contact->model->team, &tally, 1);
    return tally;
}

// Two halves of a step that is still blocked so late are likely to cost less than its rest.
static const char *trouble_of(const Contact *contact, Tally tally, bool is_blocked) {
    enum { PATIENCE = 40 };
    if (tally.overflowed > 0)
        return TOO_MANY_PAIRS;
    if (tally.crushed > 0)
        return "no room was left";
    const bool is_slow = contact->revisions >= PATIENCE && contact->span.inertia > 0;
    return is_blocked && is_slow && contact->span.may_be_cut ? "contact did not settle" : NULL;
}

Verdict barrier_revise(Contact *contact) {
    contact->nearby->keeps_guests = contact->revisions > 0;
    if (!nearby_update(contact->nearby))
        return (Verdict){.is_blocked = true, .trouble = TOO_MANY_PAIRS};
    Scope *scratch = scope_open(contact->model->scope);
    const Sweeps sweeps = sweep_candidates(scratch, contact->nearby);
    const bool is_clear = sweeps.first == 1;
    contact->was_blocked |= !is_clear;
    const bool fits = remake_touches(contact, touch_vertex,
                                     &(Pass){contact, contact_points(contact), sweeps,
                                             is_clear ? WAY_IS_CLEAR : WAY_IS_BLOCKED});
    scope_close(scratch);
    const double share = is_clear ? 1 : CAUTION * sweeps.first;
    const Tally tally = tally_touches(contact, fits);
    if (share > LEAST_ADVANCE || tally.deep == 0)
        advance_safely(contact_points(contact), share);
    const bool is_blocked = !is_clear || tally.deep + tally.astray > 0;
    return (Verdict){.share = share,
                     .is_blocked = is_blocked,
                     .trouble = trouble_of(contact, tally, is_blocked)};
}
