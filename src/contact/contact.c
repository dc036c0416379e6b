#include "contact/contact.h"

#include "base/loop.h"
#include "contact/barrier/barrier.h"
#include "contact/barrier/courses.h"
#include "contact/barrier/detours.h"
#include "contact/barrier/fit.h"
#include "contact/barrier/spring.h"
#include "contact/blame.h"
#include "contact/forces.h"
#include "contact/ledger.h"
#include "contact/making.h"
#include "contact/notices.h"
#include "contact/penalty/penalty.h"
#include "contact/search/attachments.h"
#include "contact/start/jumps.h"
#include "contact/start/release.h"
#include "contact/start/start.h"

#include <string.h>

// Only touches between bodies have other ranks' nodes.
static void place_points(const Contact *contact, const Vec3 *u, Vec3 *field) {
    if (contact->is_explicit && !contact->surface->bodies_meet)
        model_copy_field(contact->model, u, field);
    else
        points_set(contact_points(contact), u, field);
}

static void move_obstacles(const Contact *contact) {
    const Surface *surface = contact->surface;
    const Span span = contact->span;
    for (int o = 0; o < contact->model->scene->obstacle_count; o++) {
        contact->from[o] = obstacle_stance(&surface->obstacles[o], span.from);
        contact->to[o] = obstacle_stance(&surface->obstacles[o], span.to);
    }
    if (!contact->is_running)
        surface_move_obstacles(surface, span.from, contact_points(contact)->start);
    surface_move_obstacles(surface, span.to, contact_points(contact)->end);
}

static void share_coast_and_fit(const Contact *contact, const Vec3 *v) {
    const Points *points = contact_points(contact);
    const double duration = contact->span.to - contact->span.from;
    for (Index node = 0; node < points->halo.owned; node++) {
        points->coast[node] = v ? scale(duration, v[node]) : vec3(0, 0, 0);
        points->fit[node] = contact->fit[node];
    }
    halo_share(&points->halo, sizeof(Vec3), points->coast);
    halo_share(&points->halo, sizeof(double), points->fit);
}

// Explicit steps are many and cheap, so one that follows another copies and sends nothing here.
static void begin_step(void *self, const Point *start, Span span) {
    Contact *contact = self;
    Points *points = contact_points(contact);
    contact->span = span;
    contact->is_stepping = true;
    contact->is_explicit = start->v && span.inertia == 0 && !has_barrier(contact);
    contact->revisions = 0;
    contact->was_blocked = contact->has_touches = false;
    touches_drop(&contact->now);
    if (contact->is_running) {
        Vec3 *spare = points->start;
        points->start = points->end;
        points->end = spare;
    } else {
        place_points(contact, start->u, points->start);
    }
    move_obstacles(contact);
    if (!contact->is_explicit)
        share_coast_and_fit(contact, start->v);
    if (has_barrier(contact))
        points_return_to_start(points);
    else
        points->safe = points->start;
    if (!contact->is_running)
        nearby_expect(contact->nearby, points->start);
}

static void foresee_forces(const void *context, Index begin, Index end) {
    const Contact *contact = context;
    for (Index t = begin; t < end; t++)
        touch_foresee(&contact->now.items[t], contact_points(contact)->end, contact->share);
}

static void count_touches(Contact *contact, Verdict *verdict) {
    enum { ALL, GROUNDED, COUNTS };
    const int body_count = contact->model->scene->body_count;
    double *sums = memset(contact->sums, 0, (size_t)(COUNTS + body_count) * sizeof(double));
    double *pushes = sums + COUNTS;
    sums[ALL] = contact->now.count;
    for (const Touch *touch = contact->now.items; touch < contact->now.items + contact->now.count;
         touch++) {
        const double squared = touch->memory.push * touch->memory.push;
        pushes[contact->model->body_of[touch->nodes[0]]] += squared;
        *(touch_other(touch) < body_count ? &pushes[touch_other(touch)] : &sums[GROUNDED]) +=
            squared;
    }
    team_sum(contact->model->team, sums, COUNTS + body_count);
    contact->has_touches = sums[ALL] > 0;
    verdict->is_grounded = sums[GROUNDED] > 0;
    verdict->pushes = pushes;
}

static Verdict revise(void *self, const Vec3 *u, double share) {
    Contact *contact = self;
    contact->share = share;
    const char *crooked =
        has_barrier(contact) && contact->revisions == 0 && contact->span.may_be_cut
            ? crooked_course(contact->model, contact->span)
            : NULL;
    if (crooked)
        return (Verdict){.is_blocked = true, .trouble = crooked};
    const Team *team = contact->model->team;
    place_points(contact, u, contact_points(contact)->end);
    parallel_for(team->threads, contact->now.count, foresee_forces, contact);
    Verdict verdict = has_barrier(contact) ? barrier_revise(contact) : penalty_revise(contact);
    const bool had_touches = contact->has_touches;
    contact->has_touches = contact->is_explicit;
    if (!contact->is_explicit || contact->model->trackers)
        count_touches(contact, &verdict);
    contact->revisions++;
    verdict.has_changed = had_touches || contact->has_touches;
    return verdict;
}

static void remember_forces(const void *context, Index begin, Index end) {
    const Contact *contact = context;
    for (Touch *touch = contact->now.items + begin; touch < contact->now.items + end; touch++) {
        if (has_lone_solve(contact))
            touch_remember_lone_solve(touch, contact_points(contact)->end);
        else
            touch_remember(touch, contact_points(contact)->end);
        if (has_barrier(contact))
            touch->memory.stiffness = touch->stiffness / 2;
    }
}

static const char *object(void *self) {
    Contact *contact = self;
    return contact->span.may_be_cut && find_detour(contact)
               ? "a body went round something in its way"
               : NULL;
}

static void commit(void *self, const Vec3 *u) {
    (void)u;
    Contact *contact = self;
    if (!contact->is_explicit)
        parallel_for(contact->model->team->threads, contact->now.count, remember_forces, contact);
    touches_drop(&contact->past);
    contact->past = contact->now;
    contact->now = (Touches){0};
    contact->is_stepping = false;
    contact->is_running = contact->is_explicit;
    if (has_barrier(contact))
        fit_regrow(contact);
}

static void settle(void *self) {
    Contact *contact = self;
    contact->is_running = false;
    ledger_settle(contact);
    if (has_barrier(self))
        jumps_mark_poses(self);
    warn_of_sinking(self);
    release_attachments(self);
}

static void rewind_to_settled(void *self) {
    Contact *contact = self;
    contact->is_stepping = contact->is_running = false;
    ledger_recall(contact);
}

bool contact_stand(Contact *contact, const Point *point, double time) {
    begin_step(contact, point, (Span){time, time});
    contact->is_stepping = false;
    points_set(contact_points(contact), point->u, contact_points(contact)->end);
    return nearby_update(contact->nearby);
}

void contact_report_start(Contact *contact, const Point *point, double time) {
    begin_step(contact, point, (Span){time, time});
    revise(contact, point->u, 1);
    commit(contact, point->u);
    if (!has_barrier(contact))
        penalty_check_start(contact);
    settle(contact);
}

// The barrier starts without force, and so can wait for contact_start().
static void start(void *self, const Point *point, double time) {
    if (!has_barrier(self))
        contact_report_start(self, point, time);
}

// Only looks for a motion that is not finite.
static void set_time(void *self, double time) {
    const Contact *contact = self;
    for (int o = 0; o < contact->model->scene->obstacle_count && !contact->is_stepping; o++)
        obstacle_pose(&contact->surface->obstacles[o], time);
}

static void add_stiffest(const void *self, const Vec3 *x, Vec3 *product) {
    if (!has_barrier(self))
        penalty_add_stiffest(self, x, product);
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Contact *contact = self;
    return contact->is_stepping && contact->is_explicit
               ? penalty_add_gradient(contact, gradient)
               : contact_add_gradient(self, point, gradient);
}

static const Stepping stepping = {start,  begin_step,        revise,         object, commit,
                                  settle, rewind_to_settled, blame_obstacles};
static const TermType contact_term = {add_gradient, contact_add_hessian, .set_time = set_time,
                                      .stiffest = add_stiffest, .stepping = &stepping};

Contact *contact_create(Model *model, const Obstacle *obstacles) {
    Scope *scope = model->scope;
    const Scene *scene = model->scene;
    Contact *contact = NEW(scope, Contact, 1);
    *contact = (Contact){model, .report = {model_field(scope, model),
                                           NEW(scope, Wrench, scene->obstacle_count), 0, INFINITY}};
    attachments_check(model, obstacles);
    announce_contact(model);
    if (scene->contact.method == CONTACT_NONE)
        return contact;
    contact->surface = surface_create(model, obstacles);
    contact->nearby = nearby_create(contact->surface, has_barrier(contact));
    contact->sums = NEW(scope, double, scene->body_count + 2);
    contact->from = NEW(scope, Stance, scene->obstacle_count);
    contact->to = NEW(scope, Stance, scene->obstacle_count);
    contact->fit = COPY(scope, contact_points(contact)->fit, model->layout->owned);
    contact->penalty = has_barrier(contact) ? NULL : penalty_create(contact);
    ledger_open(contact);
    release_keep(contact);
    if (has_barrier(contact)) {
        barrier_choose_stiffness(contact);
        start_keep(contact);
        jumps_keep(contact);
    }
    model_add_term(model, &contact_term, contact, ROLE_CONTACT);
    return contact;
}

const ContactReport *contact_report(const Contact *contact) {
    return &contact->report;
}
