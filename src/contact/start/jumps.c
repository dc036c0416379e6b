#include "contact/start/jumps.h"

#include "contact/barrier/fit.h"
#include "contact/start/crossed.h"
#include "contact/start/start.h"

void jumps_keep(Contact *contact) {
    const Model *model = contact->model;
    const Scene *scene = model->scene;
    contact->marks = NEW(model->scope, double, scene->obstacle_count);
    for (int o = 0; o < scene->obstacle_count; o++)
        KEEP(model->registry,
             scope_format(model->scope, "obstacles/%s/mark", scene->obstacles[o].name),
             contact->marks[o]);
}

// One number that any change of pose is sure to change, short of a coincidence.
static double mark_of(Stance stance) {
    return dot(vec3(1, M_SQRT2, M_E), stance_displacement(&stance, vec3(M_PI, M_LN2, -M_LN10)));
}

void jumps_mark_poses(Contact *contact) {
    for (int o = 0; o < contact->model->scene->obstacle_count; o++)
        contact->marks[o] = mark_of(contact->to[o]);
}

// The obstacles and constraints whose motions do not pass through the state.
typedef struct {
    const char *names; // NULL if there are none
    Place place;       // of the first
    int count;
} Jumps;

static void add_jump(Scope *scope, Jumps *jumps, const char *kind, const char *name, Place place) {
    enum { MOST_NAMED = 3 };
    if (jumps->count++ == 0)
        *jumps = (Jumps){scope_format(scope, "%s '%.60s'", kind, name), place, 1};
    else if (jumps->count <= MOST_NAMED)
        jumps->names = scope_format(scope, "%s and %s '%.60s'", jumps->names, kind, name);
    else if (jumps->count == MOST_NAMED + 1)
        jumps->names = scope_format(scope, "%s and others", jumps->names);
}

static void find_constraints_jumps(Scope *scope, const Model *model, const Vec3 *u, Jumps *jumps) {
    const Scene *scene = model->scene;
    const Constraints *constraints = model->constraints;
    double *strays = NEW(scope, double, scene->constraint_count);
    for (Index h = 0; h < constraints->holds.count; h++) {
        const Hold *hold = &constraints->holds.items[h];
        const Vec3 way = hold_way(hold, u[hold->node]);
        const Body *body = model_body(model, hold->node);
        const double least = (body->parts ? 1e-3 : 1e-9) * body->edge_length;
        for (int k = 0; k < hold->count; k++)
            strays[hold->constraint[k]] += fabs(dot(hold->direction[k], way)) > least;
    }
    team_sum(model->team, strays, scene->constraint_count);
    for (int c = 0; c < scene->constraint_count; c++)
        if (strays[c] > 0)
            add_jump(scope, jumps, "constraint", scene->constraints[c].name,
                     scene->constraints[c].place);
}

static Faults faults_of_state(Scope *scope, Contact *contact, const Vec3 *u, double time) {
    const Survey survey = survey_open(contact->surface, u, time);
    Faults places = {0};
    find_crossings(scope, &survey, 0, &places);
    find_enclosed(scope, &survey, &places);
    survey_close(&survey);
    if (places.count == 0) {
        start_stand(contact, &(Point){u}, time);
        fit_find_cramped(scope, contact, &places);
    }
    return places;
}

void contact_refuse_jump(Contact *contact, const State *state, bool is_dynamic) {
    const Model *model = contact->model;
    if (!has_barrier(contact))
        return;
    Scope *scratch = scope_open(model->scope);
    Jumps jumps = {0};
    for (int o = 0; o < model->scene->obstacle_count; o++) {
        const Obstacle *obstacle = &contact->surface->obstacles[o];
        if (mark_of(obstacle_stance(obstacle, state->time)) != contact->marks[o])
            add_jump(scratch, &jumps, "obstacle", obstacle->scene->name, obstacle->scene->place);
    }
    Vec3 *u = COPY(scratch, state->u, model->layout->owned);
    if (is_dynamic) {
        find_constraints_jumps(scratch, model, u, &jumps);
        constraints_impose_targets(model->constraints, u);
    }
    const Faults places =
        jumps.count > 0 ? faults_of_state(scratch, contact, u, state->time) : (Faults){0};
    if (places.count > 0)
        places_refuse(model, places, jumps.place,
                      scope_format(scratch, "the motion of %s jumps at t = %g, and leaves no gap",
                                   jumps.names, state->time),
                      "Let the motion go on from where the checkpoint has it");
    scope_close(scratch);
}

void contact_follow_jump(Contact *contact, const State *state) {
    if (!has_barrier(contact))
        return;
    Scope *scratch = scope_open(contact->model->scope);
    const bool is_clear = faults_of_state(scratch, contact, state->u, state->time).count == 0;
    scope_close(scratch);
    if (!is_clear)
        contact_start(contact, state);
}
