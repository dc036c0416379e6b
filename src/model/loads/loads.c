#include "model/loads/loads.h"

#include "model/inertia.h"
#include "model/loads/couples.h"
#include "model/loads/face_loads.h"
#include "model/rigid/rigid.h"

#include <string.h>

static bool varies_in_time(const SceneLoad *load) {
    return USES_TIME & (load->kind == LOAD_PRESSURE ? expression_variables(load->pressure)
                                                    : vector_variables(&load->vector));
}

static bool follows_shape(const SceneLoad *load) {
    return load->kind == LOAD_PRESSURE || load->kind == LOAD_WIND;
}

void load_add_forces(const Load *load, double time, Vec3 *force) {
    const SceneLoad *given = load->scene;
    if (!follows_shape(given) && !(vector_variables(&given->vector) & USES_POSITION)) {
        if (load->points.count == 0)
            return;
        const Index *nodes = load->points.nodes;
        const Vec3 value =
            scale(given->kind == LOAD_FORCE ? 1 / load->size : 1, load_value(load, nodes[0], time));
        for (Index k = 0; k < load->points.count; k++)
            force[nodes[k]] = add_scaled(force[nodes[k]], load->shares[k], value);
        return;
    }
    add_face_load(load, time, force);
}

Vec3 gravity_at(const Model *model, Index node, double time) {
    const Vec3 gravity = vector_value(&model->scene->gravity, model->rest[node], time);
    if (!is_finite(gravity))
        complain(model->scope, model_node_id(model, node), model->scene->gravity_place,
                 "gravity is not a finite number at t = %g on %s", time,
                 model_spot(model, node).text);
    return gravity;
}

static void add_gravity(const Model *model, const Body *body, double time, Vec3 *force) {
    const bool uniform = !(vector_variables(&model->scene->gravity) & USES_POSITION);
    Vec3 gravity = vec3(0, 0, 0);
    for (Index node = body->first_node; node < body->end_of_points; node++) {
        if (node == body->first_node || !uniform)
            gravity = gravity_at(model, node, time);
        force[node] = add_scaled(force[node], model->mass[node], gravity);
    }
}

// Gravity is M g, so a consistent mass has more to add.
static void add_excess_weight(const Model *model, double time, Vec3 *force) {
    if (!inertia_has_excess(model))
        return;
    Scope *scratch = scope_open(model->scope);
    Vec3 *gravity = model_field(scratch, model);
    for (Index node = 0; node < model->layout->count; node++)
        gravity[node] = vector_value(&model->scene->gravity, model->rest[node], time);
    inertia_add_excess(model, gravity, force);
    scope_close(scratch);
}

// Brings to `time` either the loads that vary in time or the others.
static void apply_loads(Loads *loads, double time, bool varying) {
    const Model *model = loads->model;
    const Scene *scene = model->scene;
    if (!!(vector_variables(&scene->gravity) & USES_TIME) == varying) {
        for (int b = 0; b < scene->body_count; b++)
            if (!is_reduced(&model->bodies[b]))
                add_gravity(model, &model->bodies[b], time, loads->force);
        add_excess_weight(model, time, loads->force);
    }
    for (const Load *load = loads->items; load < loads->items + scene->load_count; load++) {
        if (varies_in_time(load->scene) != varying)
            continue;
        if (load->follower)
            follower_set_time(load, time);
        else if (load->scene->kind != LOAD_MOMENT && !is_reduced(&model->bodies[load->scene->body]))
            load_add_forces(load, time, loads->force);
    }
    rigids_gather(model, loads->force);
}

void loads_set_time(Loads *loads, double time) {
    loads->time = time;
    if (!loads->steady)
        return;
    memcpy(loads->force, loads->steady, (size_t)loads->model->layout->count * sizeof(Vec3));
    apply_loads(loads, time, true);
}

// Such a load counts among a node's forces, and may be far more than a limp sheet's own. So there
// the inertia within the step counts as stiffness too. Where a step is unstable, that adds little.
void loads_raise_force_limits(const Loads *loads, double step) {
    const Model *model = loads->model;
    for (const Load *load = loads->items; load < loads->items + model->scene->load_count; load++) {
        const double per_mass = wild_distance(&model->bodies[load->scene->body]) / (step * step);
        for (Index k = 0; load->follower && k < load->points.count; k++) {
            const Index node = load->points.nodes[k];
            model->force_limit[node] = load->own_limits[k] + per_mass * model->mass[node];
        }
    }
}

double loads_damping_rate(const Loads *loads) {
    const Model *model = loads->model;
    double sum = 0;
    for (const Load *load = loads->items; load < loads->items + model->scene->load_count; load++) {
        if (load->scene->kind != LOAD_WIND)
            continue;
        double most = 0;
        for (Index k = 0; k < load->points.count; k++) {
            const Index node = load->points.nodes[k];
            most = fmax(most, norm(load_value(load, node, loads->time)) * load->shares[k] /
                                  (is_follower(model, node)
                                       ? part_at(model, node)->mass * load->shares[k] / load->size
                                       : model->mass[node]));
        }
        team_max(model->team, &most, 1);
        sum += 2 * load->scene->drag * most;
    }
    return sum;
}

// The share of each node in one of a patch's simplices. That of a tet goes as its mass does.
static void share_simplex(const Model *model, const Patch *patch, const Index *nodes,
                          double *shares) {
    Vec3 points[CURVED_TET_NODES];
    for (int n = 0; n < patch_size(patch); n++)
        points[n] = model->rest[nodes[n]];
    if (!patch->is_quadratic)
        for (int n = 0; n <= patch->dimension; n++)
            shares[n] = simplex_size(model->rest, nodes, patch->dimension) / (patch->dimension + 1);
    else if (patch->dimension == TETS && has_consistent_mass(model_body(model, nodes[0])) &&
             !inertia_has_excess(model))
        curved_lumps(points, shares);
    else
        curved_shares(patch->dimension, points, shares);
}

static void share_among_points(Scope *scope, Load *load) {
    const Model *model = load->model;
    const Body *body = &model->bodies[load->scene->body];
    const Index first = body->first_node, count = body->end_node - first;
    const int size = patch_size(&load->patch);
    Scope *scratch = scope_open(scope);
    double *shares = NEW(scratch, double, count);
    bool *is_loaded = NEW(scratch, bool, count);
    for (Index k = 0; k < load->patch.count; k++) {
        const Index *nodes = load->patch.nodes + size * k;
        double own[CURVED_TET_NODES];
        share_simplex(model, &load->patch, nodes, own);
        for (int n = 0; n < size; n++)
            if (nodes[n] < model->layout->owned) {
                shares[nodes[n] - first] += own[n];
                is_loaded[nodes[n] - first] = true;
            }
    }
    Index *loaded = NEW(scratch, Index, count), kept = 0;
    load->size = 0;
    for (Index k = 0; k < count; k++)
        if (is_loaded[k]) {
            load->size += shares[k];
            shares[kept] = shares[k];
            loaded[kept++] = first + k;
        }
    load->points = (Patch){POINTS, kept, COPY(scope, loaded, kept)};
    load->shares = COPY(scope, shares, kept);
    scope_close(scratch);
    team_sum(model->team, &load->size, 1);
}

// A force on the whole of a rigid body acts at its centre of mass, which its surface's is not.
static void load_centers(Scope *scope, Load *load) {
    const Body *body = &load->model->bodies[load->scene->body];
    load->points = (Patch){POINTS, body->end_of_packs - body->end_node};
    load->points.nodes = NEW(scope, Index, load->points.count);
    load->shares = NEW(scope, double, load->points.count);
    for (Index k = 0; k < load->points.count; k++) {
        load->points.nodes[k] = body->end_node + k;
        load->shares[k] = load->size * load->model->mass[body->end_node + k] / body->mass;
    }
}

static const double *own_force_limits(Scope *scope, const Load *load) {
    double *limits = NEW(scope, double, load->points.count);
    for (Index k = 0; k < load->points.count; k++)
        limits[k] = load->model->force_limit[load->points.nodes[k]];
    return limits;
}

static void create_load(Model *model, const SceneLoad *given, Load *load) {
    static const PatchKind patches[] = {[LOAD_FORCE] = ANY_SIMPLICES,
                                        [LOAD_TRACTION] = SURFACE,
                                        [LOAD_PRESSURE] = FACING_SURFACE,
                                        [LOAD_WIND] = FACING_SURFACE};
    Scope *scope = model->scope;
    *load = (Load){model, given, 1};
    const Body *body = &model->bodies[given->body];
    const char *owner = scope_format(scope, "load '%s'", given->name);
    load->patch =
        given->kind == LOAD_MOMENT
            ? select_nodes(scope, model, body, &given->where, owner)
            : select_patch(scope, model, body, &given->where, patches[given->kind], owner);
    share_among_points(scope, load);
    if (given->kind == LOAD_PRESSURE && model->bodies[given->body].scene->type == BODY_SHELL)
        warn_of_opposed_faces(load);
    if (given->kind == LOAD_MOMENT)
        add_couples(model, given, &load->factor, &load->patch);
    if (given->kind == LOAD_FORCE && given->where.kind == WHERE_ALL && is_rigid(body))
        load_centers(scope, load);
    if (!follows_shape(given))
        return;
    load->follower = follower_create(model, load);
    load->own_limits = own_force_limits(scope, load);
}

static void keep_changes(const Model *model, Loads *loads) {
    Scope *scope = model->scope;
    keep_only_if(model->registry, &loads->is_changed);
    for (int b = 0; b < model->scene->body_count; b++)
        keep_rows(model->registry,
                  scope_format(scope, "bodies/%s/outside_force", model->scene->bodies[b].name),
                  &model->vertex_slabs[b], VECTOR_ROW,
                  loads->outside + model->bodies[b].first_node);
    for (Load *load = loads->items; load < loads->items + model->scene->load_count; load++)
        KEEP(model->registry, scope_format(scope, "loads/%s/factor", load->scene->name),
             load->factor);
    keep_only_if(model->registry, NULL);
}

void loads_refresh(Loads *loads) {
    const Model *model = loads->model;
    const size_t size = (size_t)model->layout->count * sizeof(Vec3);
    memset(loads->force, 0, size);
    for (Index node = 0; loads->is_changed && node < model->layout->owned; node++)
        if (!is_reduced(model_body(model, node)))
            loads->force[node] = loads->outside[node];
    apply_loads(loads, 0, false);
    if (loads->steady)
        memcpy(loads->steady, loads->force, size);
}

Loads *loads_create(Model *model) {
    const Scene *scene = model->scene;
    Loads *loads = NEW(model->scope, Loads, 1);
    *loads = (Loads){model, NEW(model->scope, Load, scene->load_count),
                     model_field(model->scope, model), .outside = model_field(model->scope, model)};
    bool any_varies = vector_variables(&scene->gravity) & USES_TIME;
    for (int l = 0; l < scene->load_count; l++) {
        create_load(model, &scene->loads[l], &loads->items[l]);
        any_varies |= varies_in_time(&scene->loads[l]);
    }
    loads->steady = any_varies ? model_field(model->scope, model) : NULL;
    loads_refresh(loads);
    keep_changes(model, loads);
    return loads;
}

static Vec3 resultant(const Model *model, const Body *body, const Load *load, double time) {
    Scope *scratch = scope_open(model->scope);
    Vec3 *force = model_field(scratch, model), total = vec3(0, 0, 0);
    if (load)
        load_add_forces(load, time, force);
    else
        add_gravity(model, body, time, force);
    for (Index node = body->first_node; node < body->end_of_points; node++)
        total = add(total, force[node]);
    team_sum(model->team, total.at, 3);
    scope_close(scratch);
    return total;
}

Vec3 load_total(const Load *load, double time) {
    if (load->scene->kind == LOAD_MOMENT)
        return scale(load->factor, vector_value(&load->scene->vector, vec3(0, 0, 0), time));
    return resultant(load->model, &load->model->bodies[load->scene->body], load, time);
}

Vec3 body_weight(const Model *model, const Body *body, double time) {
    return resultant(model, body, NULL, time);
}
