#include "contact/penalty/penalty.h"

#include "base/loop.h"
#include "contact/penalty/touches.h"

#include <string.h>

Penalty *penalty_create(const Contact *contact) {
    Scope *scope = contact->model->scope;
    const Index count = contact->surface->own[POINTS].count;
    Penalty *penalty = NEW(scope, Penalty, 1);
    *penalty = (Penalty){spring_bounds(contact->surface), .leeways = NEW(scope, Leeway, count),
                         .doubts = NEW(scope, double, count), .gaps = NEW(scope, double, count),
                         .scope = scope_open(scope)};
    for (Index vertex = 0; vertex < count; vertex++)
        penalty->gaps[vertex] =
            followed_gap(&contact->surface->traits[contact->surface->own[POINTS].corners[vertex]]);
    return penalty;
}

// A vertex must see the triangles that it has sunk behind, and at the start look for some.
static void sound_depths(const void *context, Index begin, Index end) {
    const Contact *contact = context;
    const Surface *surface = contact->surface;
    const Penalty *penalty = contact->penalty;
    for (Index vertex = begin; vertex < end; vertex++) {
        const Index node = surface->own[POINTS].corners[vertex];
        double *depth = &surface->depths[node];
        if (penalty->revisions > ROUGH_REVISIONS)
            *depth = fmax(*depth, penalty->doubts[vertex]);
        if (penalty->revisions > 0)
            continue;
        *depth = (is_start(contact) ? 10 : 1) * penalty->gaps[vertex];
        const TouchRun past = touches_of(&contact->past, vertex);
        for (const Touch *touch = past.begin; touch != past.end; touch++)
            *depth += 1.5 * touch->memory.sunk;
    }
}

static double longest_move(const Points *points) {
    double most = 0;
    for (Index point = -points->surface->obstacle_points; point < points->count; point++) {
        const Vec3 way = sub(points->end[point], points->start[point]);
        most = dot(way, way) > most ? dot(way, way) : most;
    }
    return sqrt(most);
}

// The clearances hold for one list, and through a run of explicit steps.
static void update_outlook(const Contact *contact) {
    Penalty *penalty = contact->penalty;
    Outlook *outlook = &penalty->outlook;
    const Index count = contact->nearby->count;
    if (contact->is_running && penalty->searches == contact->nearby->searches) {
        outlook->approach += count > 0 ? 2 * longest_move(contact_points(contact)) : 0;
        return;
    }
    if (count >= penalty->capacity || count < penalty->capacity / 8) {
        scope_close(penalty->scope);
        penalty->scope = scope_open(contact->model->scope);
        penalty->capacity = count + count / 2 + 1;
        outlook->facets = NEW(penalty->scope, Facet, penalty->capacity);
        outlook->clearances = NEW(penalty->scope, double, penalty->capacity);
    }
    memset(outlook->clearances, 0, (size_t)count * sizeof(double));
    outlook->approach = 0;
    penalty->searches = contact->nearby->searches;
}

static bool is_in_doubt(const Contact *contact) {
    bool doubts = false;
    for (Index vertex = 0; vertex < contact->surface->own[POINTS].count; vertex++)
        doubts |= contact->penalty->doubts[vertex] > 0;
    return team_any(contact->model->team, doubts);
}

Verdict penalty_revise(Contact *contact) {
    Penalty *penalty = contact->penalty;
    penalty->revisions = contact->revisions > 0 ? penalty->revisions + 1 : 0;
    if (surface_has_pairs(contact->surface))
        parallel_for(contact->model->team->threads, contact->surface->own[POINTS].count,
                     sound_depths, contact);
    if (!nearby_update(contact->nearby))
        return (Verdict){.is_blocked = true, .trouble = TOO_MANY_PAIRS};
    update_outlook(contact);
    remake_touches(contact, penalty_touch_vertex, contact);
    return (Verdict){.share = 1, .is_blocked = !contact->is_explicit && is_in_doubt(contact)};
}

double penalty_add_gradient(const Contact *contact, Vec3 *gradient) {
    const Points *points = contact_points(contact);
    const bool is_shared = contact->surface->bodies_meet && contact->model->team->size > 1;
    Vec3 *sums =
        is_shared ? memset(points->gradient, 0, (size_t)points->count * sizeof(Vec3)) : gradient;
    double energy = 0;
    for (Index t = 0; t < contact->now.count; t++) {
        const Touch *touch = &contact->now.items[t];
        const Vec3 pull = memory_gradient(&touch->memory);
        for (int k = 0; k < touch->size; k++)
            sums[touch->nodes[k]] = add_scaled(sums[touch->nodes[k]], touch->weights[k], pull);
        energy += touch->energy;
    }
    if (!is_shared)
        return energy;
    halo_collect(&points->halo, 3, MPI_SUM, sums->at);
    for (Index v = 0; v < contact->surface->own[POINTS].count; v++) {
        const Index node = contact->surface->own[POINTS].corners[v];
        gradient[node] = add(gradient[node], sums[node]);
    }
    return energy;
}

void penalty_add_stiffest(const Contact *contact, const Vec3 *x, Vec3 *product) {
    springs_add_stiffest(contact->surface, contact->penalty->bounds, x, product);
}

void penalty_check_start(const Contact *contact) {
    const Model *model = contact->model;
    for (int o = 0; o < model->scene->obstacle_count; o++) {
        Index deepest = -1;
        double depth = 0;
        for (Index t = 0; t < contact->past.count; t++) {
            const Touch *touch = &contact->past.items[t];
            if (touch_other(touch) == obstacle_collider(model->scene, o) &&
                -touch->gap > fmax(depth, model->spacing[touch->nodes[0]])) {
                deepest = touch->nodes[0];
                depth = -touch->gap;
            }
        }
        const Spot spot = model_agree_on_spot(model, deepest, -depth);
        team_max(model->team, &depth, 1);
        if (depth > 0)
            warn(model->scope, "%s starts %g deep in obstacle '%s', and will be thrown out%s",
                 spot.text, depth, model->scene->obstacles[o].name,
                 model->scene->obstacles[o].kind == OBSTACLE_PLANE
                     ? "; a plane's normal points to its free side"
                     : "");
    }
}
