#include "contact/penalty/facets.h"

#include "geometry/sweep.h"

#include <stdlib.h>

static Vec3 upward(const Vec3 *corners) {
    return normalized(cross(sub(corners[2], corners[1]), sub(corners[3], corners[1])));
}

static bool comes_within(Pairing pairing, const Vec3 *from, const Vec3 *to, double distance) {
    Closest closest = closest_points(pairing, from);
    return closest.distance <= distance ||
           sweep(pairing, from, to, distance / 2, distance, &closest) < 1;
}

static bool has_outside(const Surface *surface, int collider) {
    const Model *model = surface->model;
    return collider < model->scene->body_count
               ? body_has_inside(&model->bodies[collider])
               : surface->obstacles[collider - model->scene->body_count].is_closed;
}

// An idle touch is not: that of a side face would push out the one on which a corner stands.
static bool is_favoured(const View *view, const Facet *facet) {
    for (const Touch *touch = view->favoured.begin; touch != view->favoured.end; touch++)
        if (facet_is_of(facet, touch) && (touch->memory.push > 0 || touch->memory.sunk > 0))
            return true;
    return false;
}

// False if it stays far, or is flat: its neighbours then have its edges.
static bool look_at(const View *view, const Candidate *candidate, double *gap, Facet *facet) {
    const Points *points = contact_points(view->contact);
    const Pairing pairing = {1, 4};
    const double extent = range_extent(candidate->range, 1), sight = extent + view->depth;
    Vec3 from[4], to[4];
    candidate_corners(points, candidate, points->start, from);
    candidate_corners(points, candidate, points->end, to);
    const Closest closest = closest_points(pairing, to);
    *gap = closest.distance - extent;
    if (!(closest.distance <= sight) &&
        (are_apart_along(pairing, from, closest.normal, 1.001 * sight) ||
         !comes_within(pairing, from, to, sight)))
        return false;

    const Trait *corner = &points->traits[candidate->corners[1]];
    const Vec3 up = upward(to);
    *facet = (Facet){*candidate,
                     .collider = corner->collider,
                     .part = corner->part,
                     .has_outside = has_outside(points->surface, corner->collider),
                     .closest = closest,
                     .up = up,
                     .height = -dot(up, to[1]),
                     .start_height = -dot(upward(from), from[1]),
                     .rank = closest.distance};
    for (int k = 0; k < 3; k++)
        facet->ids[k] = points->traits[candidate->corners[k + 1]].id;
    if (is_favoured(view, facet))
        facet->rank -= followed_gap(&points->traits[view->node]);
    return isfinite(facet->height + facet->start_height + facet->rank);
}

static int compare_facets(const void *a, const void *b) {
    const Facet *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    for (int k = 0; k < 3; k++)
        if (left->ids[k] != right->ids[k])
            return left->ids[k] < right->ids[k] ? -1 : 1;
    return 0;
}

void view_gather(View *view, const Outlook *outlook) {
    const Nearby *nearby = view->contact->nearby;
    view->facets = outlook->facets + nearby->first[view->node];
    view->count = 0;
    for (Index c = nearby->first[view->node]; c < nearby->first[view->node + 1]; c++) {
        if (nearby->candidates[c].pairing.split != 1 ||
            outlook->clearances[c] - outlook->approach > 1.001 * view->depth)
            continue;
        double gap;
        view->count += look_at(view, &nearby->candidates[c], &gap, &view->facets[view->count]);
        outlook->clearances[c] = gap + outlook->approach;
    }
    if (view->count > 1)
        qsort(view->facets, (size_t)view->count, sizeof(Facet), compare_facets);
}

void facet_flip(Facet *facet) {
    const Index corner = facet->candidate.corners[2];
    const double weight = facet->closest.weights[2];
    const GlobalId id = facet->ids[1];
    facet->candidate.corners[2] = facet->candidate.corners[3];
    facet->candidate.corners[3] = corner;
    facet->closest.weights[2] = facet->closest.weights[3];
    facet->closest.weights[3] = weight;
    facet->ids[1] = facet->ids[2];
    facet->ids[2] = id;
    facet->is_flipped = !facet->is_flipped;
    facet->up = scale(-1, facet->up);
    facet->height *= -1;
    facet->start_height *= -1;
}

static bool is_among(GlobalId id, const GlobalId *ids) {
    return id == ids[0] || id == ids[1] || id == ids[2];
}

int facet_shares(const Facet *facet, const GlobalId *ids) {
    return is_among(facet->ids[0], ids) + is_among(facet->ids[1], ids) +
           is_among(facet->ids[2], ids);
}

bool facet_is_of(const Facet *facet, const Touch *touch) {
    return touch->ids[LABEL] == touch_label(facet->collider, 1, 3) &&
           facet_shares(facet, touch->ids + 1) == 3;
}

bool facet_has_closest_of(const Facet *other, const Facet *one) {
    for (int k = 0; k < 3; k++)
        if (one->closest.weights[k + 1] != 0 && !is_among(one->ids[k], other->ids))
            return false;
    return true;
}

// Two that face one side run along their edge in opposite ways. With only a corner in common, the
// normals tell, or at a sharp corner the mesh's own winding.
static bool faces_same_side(const Facet *facet, const Facet *guide) {
    for (int k = 0; k < 3; k++)
        for (int g = 0; g < 3; g++)
            if (facet->ids[k] == guide->ids[g] && is_among(facet->ids[(k + 1) % 3], guide->ids))
                return facet->ids[(k + 1) % 3] == guide->ids[(g + 2) % 3];
    const double cosine = dot(facet->up, guide->up);
    return fabs(cosine) > 0.5 ? cosine > 0 : facet->is_flipped == guide->is_flipped;
}

void facet_align(Facet *facet, const Facet *guide) {
    if (!facet->has_outside && !faces_same_side(facet, guide))
        facet_flip(facet);
}
