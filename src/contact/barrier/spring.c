// Newton's method works on each pair's push. The spring goes through the point of the law that has
// the push foreseen, so it leads there from a gap that is too wide or below zero alike, where the
// law itself is of no use.
#include "contact/barrier/spring.h"

#include "contact/barrier/law.h"
#include "contact/barrier/sweeps.h"
#include "model/loads/loads.h"

// At its edge the barrier is this many times as stiff as a node's inertia within a step. A stiffer
// one would hold much energy at a gap that is a little too small, and a softer one leave a gap so
// small that sweeps make slow progress.
static const double INERTIAS = 100;
// Without inertia, it is as stiff as to bear this many times a node's share of the loads at its
// width, and at most a hundredth as stiff as the node.
static const double LOADS = 30, STATIC_SHARE = 1e-2;
// It is never stiffer than the node, nor softer than this share of it.
static const double LEAST_SHARE = 1e-6;

static double load_per_mass(const Model *model, double time) {
    loads_set_time(model->loads, time);
    double sums[2] = {0};
    for (Index node = 0; node < model->layout->owned; node++) {
        sums[0] += norm(model->loads->force[node]);
        sums[1] += is_point(model, node) * model->mass[node];
    }
    team_sum(model->team, sums, 2);
    return sums[0] > 0 ? sums[0] / sums[1] : INFINITY;
}

void barrier_choose_stiffness(Contact *contact) {
    const Scene *scene = contact->model->scene;
    double step = 0;
    for (const SceneStage *stage = scene->stages; stage < scene->stages + scene->stage_count;
         stage++)
        if (stage->integrator != STATIC)
            step = fmax(step, stage->step);
    contact->stiffness_per_mass = step > 0 ? INERTIAS / (step * step) : 0;
    contact->load_per_mass = step > 0 ? 0 : load_per_mass(contact->model, last_stage(scene)->end);
    KEEP(contact->model->registry, "contact/stiffness_per_mass", contact->stiffness_per_mass);
    KEEP(contact->model->registry, "contact/load_per_mass", contact->load_per_mass);
}

static double edge_stiffness(const Contact *contact, const Trait *trait) {
    const bool is_static = contact->stiffness_per_mass == 0;
    const double wanted =
        trait->mass * (is_static ? LOADS * contact->load_per_mass / trait->distance
                                 : contact->stiffness_per_mass);
    const double least = LEAST_SHARE * trait->stiffness;
    const double most = (is_static ? STATIC_SHARE : 1) * trait->stiffness;
    return wanted < least ? least : wanted < most ? wanted : most;
}

bool barrier_is_crushed(const Contact *contact, const Touch *touch) {
    const Trait *trait = &contact_points(contact)->traits[touch->nodes[0]];
    return !(touch->memory.push < 1e14 * edge_stiffness(contact, trait) * trait->distance);
}

// A new touch expects what the law says, but no more than a like one bore. Gives its forerunner.
static const Touch *expect_forces(const Touches *before, Index vertex, BarrierLaw law,
                                  Touch *touch) {
    const Touch *same = touches_find(before, vertex, touch->ids);
    const Touch *alike = same ? same : touches_find_alike(before, vertex, touch);
    if (!alike)
        return NULL;
    const double most = alike->memory.push;
    touch->memory.push = same || touch->gap <= 0 ? most : fmin(barrier_push(law, touch->gap), most);
    touch->memory.drag = scale(same ? 1 : touch->memory.push / most, alike->memory.drag);
    touch->memory.stiffness = alike->memory.stiffness;
    return same;
}

// A pair that turns as it slides dips on the straight way, even if it ends well. So a pair that is
// hit aims at a wider gap, the more so each time, until the way is clear.
static double margin_of(const Points *points, const Touch *touch, double before, bool is_hit) {
    Vec3 way = vec3(0, 0, 0);
    for (int k = 0; k < touch->pair.pairing.count; k++) {
        const Index point = touch->pair.corners[k];
        way = add_scaled(way, touch->closest.weights[k],
                         sub(points->end[point], points->safe[point]));
    }
    const double most = fmin(0.3 * norm(way), 3 * points->traits[touch->nodes[0]].pad);
    return fmin(is_hit ? fmax(2 * before, 0.02 * norm(way)) : before, most);
}

// Round an edge, the normal turns with every slight move. A long way along it would then count as a
// slip that changes much faster than the Hessian knows. So that way is settled after a few
// revisions.
static void settle_approach(const Contact *contact, const Touch *same, Draft *draft) {
    Touch *touch = &draft->touch;
    const Vec3 normal = touch->memory.normal;
    touch->age = same && contact->revisions > 0 ? same->age + 1 : 0;
    touch->approach = same && touch->age > 3 && touch_other_corners(touch) > 0
                          ? same->approach
                          : scale(dot(normal, draft_way(contact, draft)), normal);
    draft->carried = add(draft->carried, touch->approach);
}

// Springs much stiffer than the nodes would turn every error of the linearisation into a huge push.
// So one is only this many times as stiff until it is found too slack, and the iteration is that of
// an augmented Lagrangian.
static const double FIRMNESS = 3;

Touch barrier_spring(const Contact *contact, Index vertex, Draft draft, double width, double share,
                     Way way) {
    const Points *points = contact_points(contact);
    Touch *touch = &draft.touch;
    double softest = INFINITY, firm = INFINITY;
    for (int k = 0; k < touch->size; k++) {
        const Trait *trait = &points->traits[touch->nodes[k]];
        const double edge = edge_stiffness(contact, trait);
        const double own = FIRMNESS * (edge + trait->mass * contact->span.inertia);
        softest = edge < softest ? edge : softest;
        firm = own < firm ? own : firm;
    }
    const BarrierLaw law = {width, share * softest * width / 4};
    const Touch *same = expect_forces(touches_before(contact), vertex, law, touch);
    settle_approach(contact, same, &draft);
    const double push = touch->memory.push, goal = barrier_gap(law, push);
    const double margin = same && contact->revisions > 0 ? same->margin : 0;
    if (way == WAY_IS_BLOCKED_HERE || (way == WAY_IS_BLOCKED && margin > 0))
        touch->margin = margin_of(points, touch, margin, way == WAY_IS_BLOCKED_HERE);
    touch->may_pull = same && push > 0 && (touch->gap < FOLLOWED_WIDTHS * width || share > 0.5);
    touch->memory.share = share;
    touch->is_deep = !(touch->gap > HIT_SHARE * goal);
    touch->energy = barrier_energy(law, fmax(touch->gap, goal)); // no more than goes with its push

    // Unlike the stiffness, this enters the answer, so it must not depend on the iterations. It
    // gives by no more than about the width before it slips.
    touch->shear = fmax(firm, push / width);
    firm = fmax(firm, touch->memory.stiffness);
    const double stiffness =
        touch->is_deep || touch->margin > width ? firm : fmin(barrier_stiffness(law, push), firm);
    const double rest_gap = goal + touch->margin + push / stiffness;
    touch->is_astray = touch->gap > FOLLOWED_WIDTHS * width && touch->gap < rest_gap;
    return draft_finish(contact, vertex, draft, stiffness, rest_gap);
}
