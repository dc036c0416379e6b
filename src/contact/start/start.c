#include "contact/start/start.h"

#include "contact/barrier/fit.h"
#include "contact/search/attachments.h"
#include "contact/start/crossed.h"
#include "contact/start/nudge.h"
#include "model/rigid/rigid.h"

void start_keep(Contact *contact) {
    Model *model = contact->model;
    model->placed = COPY(model->scope, model->rest, model->layout->count);
    model_keep_field(model, "placed", model->placed);
}

void start_place_surface(Contact *contact) {
    const Points *points = contact_points(contact);
    for (Index node = 0; node < points->halo.owned; node++) {
        contact->surface->traits[node].rest = contact->model->placed[node];
        points->traits[node] = contact->surface->traits[node];
    }
    halo_share(&points->halo, sizeof(Trait), points->traits);
    nearby_forget(contact->nearby);
}

static const char *cure_for_start(Scope *scope, const Scene *scene, Faults places) {
    bool has_sheets = false, has_self = false, has_two = false;
    const char *side = "";
    for (const Fault *place = places.items; place < places.items + places.count; place++) {
        has_sheets |= is_between_sheets(scene, place);
        const SceneObstacle *obstacle = fault_obstacle(scene, place);
        if (obstacle && obstacle->kind == OBSTACLE_PLANE)
            side = ". A plane's normal points to its free side";
        else if (obstacle && !obstacle->inside && !*side && place->kind == FAULT_ENCLOSED)
            side = ". A container needs `inside: true`";
        has_self |= place->collider == place->other;
        has_two |= place->collider != place->other;
    }
    return scope_format(
        scope, "Move them apart (they may touch%s)%s, or let them pass with %s%s%s%s",
        has_sheets ? ", but sheets that lie in each other need a gap to tell their sides" : "",
        has_self ? ", repair a mesh that crosses itself" : "", has_two ? "contact.exclude" : "",
        has_two && has_self ? " and " : "", has_self ? "`contact: {self: false}`" : "", side);
}

void start_stand(Contact *contact, const Point *point, double time) {
    if (!contact_stand(contact, point, time))
        fail_input(contact->model->scope, (Place){contact->model->scene->path},
                   "too many pairs of vertices, edges and triangles are near each other at t = %g; "
                   "lower contact.distance or the shells' thickness, or coarsen the meshes",
                   time);
}

// The barrier starts without force, but will bear the loads within the first step.
static void mark_jolted(const Contact *contact, const State *state) {
    const Model *model = contact->model;
    const Scene *scene = model->scene;
    Scope *scratch = scope_open(model->scope);
    double *touches = NEW(scratch, double, scene->body_count + scene->obstacle_count);
    for (Index k = 0; k < contact->past.count; k++) {
        const Touch *touch = &contact->past.items[k];
        const Trait *trait = &contact->surface->traits[touch->nodes[0]];
        if (touch->gap < FOLLOWED_WIDTHS * trait->distance && touch_other(touch) != trait->collider)
            touches[trait->collider] = touches[touch_other(touch)] = 1;
    }
    team_max(model->team, touches, scene->body_count);
    for (int b = 0; b < scene->body_count; b++)
        state->jolted[b] = touches[b] > 0;
    scope_close(scratch);
}

// A rigid body's shape turns with it, so it is nudged in its own axes.
static void take_nudges(const Contact *contact, Vec3 *nudges) {
    const Model *model = contact->model;
    rigids_turn_back(model, contact->u, nudges);
    for (Index node = 0; node < model->layout->owned; node++)
        model->placed[node] = add(model->placed[node], nudges[node]);
    rigids_spread(model, contact->u);
}

Faults start_nudge(Scope *scope, const Contact *contact, double time) {
    const Survey survey = survey_open(contact->surface, contact->u, time);
    Vec3 *nudges = model_field(survey.scope, contact->model);
    Faults places = {0};
    if (!nudge_apart(&survey, nudges))
        find_crossings(scope, &survey, GAP_PER_SLACK, &places);
    find_enclosed(scope, &survey, &places);
    if (places.count == 0)
        take_nudges(contact, nudges);
    survey_close(&survey);
    return places;
}

void contact_start(Contact *contact, const State *state) {
    Model *model = contact->model;
    contact->u = state->u;
    if (!has_barrier(contact))
        return;
    Scope *scratch = scope_open(model->scope);
    const Faults places = start_nudge(scratch, contact, state->time);
    if (places.count > 0)
        places_refuse(model, places, (Place){0}, "the start is crossed",
                      cure_for_start(scratch, model->scene, places));
    scope_close(scratch);

    start_place_surface(contact);
    const Point point = {state->u, state->v};
    start_stand(contact, &point, state->time);
    fit_shrink(contact);
    contact_report_start(contact, &point, state->time);
    mark_jolted(contact, state);
}

void contact_resume(Contact *contact, const State *state) {
    contact->u = state->u;
    if (!contact->surface)
        return;
    attachments_mark(contact->surface);
    start_place_surface(contact);
}
