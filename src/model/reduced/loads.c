#include "model/reduced/loads.h"

#include "model/loads/loads.h"
#include "model/reduced/reduced.h"

#include <string.h>

// Forces f on a part's vertices, in MASSES + r entries. Entry k has Σ wₖ f in its first column, for
// the weights of mass k at rest. Then come the Σ f Φⱼᵀ.
typedef Mat3 *Sums;

typedef struct {
    const Load *load;              // NULL for gravity, and for the forces from outside
    const VectorExpression *value; // NULL for the latter
    // Of the load if it is steady, and else of its shares as forces along x.
    Sums sums;
} Source;

typedef struct ReducedLoads {
    Scope *scope;
    const Model *model; // the whole one
    const Body *body;
    LIST(Source) sources;
    Index entry_count; // of all parts
    Sums total;
    double time;
} ReducedLoads;

static void add_source(const ReducedLoads *loads, const Source *source, double time, Vec3 *force) {
    const Body *body = loads->body;
    if (source->load) {
        load_add_forces(source->load, time, force);
        return;
    }
    for (Index node = body->first_node; node < body->end_node; node++)
        force[node] = source->value ? add_scaled(force[node],
                                                 body->reduction->weights[node - body->first_node],
                                                 gravity_at(loads->model, node, time))
                                    : add(force[node], loads->model->loads->outside[node]);
}

static void add_shares(const ReducedLoads *loads, const Load *load, Vec3 *force) {
    const Body *body = loads->body;
    for (Index node = body->first_node; !load && node < body->end_node; node++)
        force[node].x = body->reduction->weights[node - body->first_node];
    for (Index k = 0; load && k < load->points.count; k++)
        force[load->points.nodes[k]].x =
            load->factor * load->shares[k] / (load->scene->kind == LOAD_FORCE ? load->size : 1);
}

static unsigned variables_of(const Source *source) {
    return source->value ? vector_variables(source->value) : 0;
}

static void sum_source(const ReducedLoads *loads, const Source *source, double time) {
    const Model *model = loads->model;
    const Body *body = loads->body;
    const int size = body->reduction->size;
    Scope *scratch = scope_open(model->scope);
    Vec3 *force = model_field(scratch, model);
    if (variables_of(source) == USES_TIME)
        add_shares(loads, source->load, force);
    else
        add_source(loads, source, time, force);
    memset(source->sums, 0, (size_t)loads->entry_count * sizeof(Mat3));
    for (Index node = body->first_node; node < body->end_node; node++) {
        Mat3 *sums = source->sums + (MASSES + size) * model_component(model, node);
        for (int k = 0; k < MASSES + size && dot(force[node], force[node]) != 0; k++) {
            const Vec3 by =
                k < MASSES
                    ? vec3(rigid_weight(&part_at(model, node)->shape, k, model->rest[node]), 0, 0)
                    : vertex_basis(body, node)[k - MASSES];
            sums[k] = add_outer(sums[k], force[node], by);
        }
    }
    team_sum(model->team, (double *)source->sums, 9 * loads->entry_count);
    scope_close(scratch);
}

static void add_to_total(const ReducedLoads *loads, const Source *source, double time) {
    const bool is_uniform = variables_of(source) == USES_TIME;
    if (!is_uniform && variables_of(source) & USES_TIME)
        sum_source(loads, source, time);
    const Vec3 value =
        is_uniform ? vector_value(source->value, vec3(0, 0, 0), time) : vec3(0, 0, 0);
    if (!is_finite(value))
        complain(loads->scope, 0,
                 source->load ? source->load->scene->place : loads->model->scene->gravity_place,
                 "the load on body '%s' is not a finite number at t = %g", loads->body->scene->name,
                 time);
    for (Index k = 0; k < loads->entry_count; k++)
        for (int i = 0; i < 3; i++)
            loads->total[k].row[i] =
                is_uniform ? add_scaled(loads->total[k].row[i], value.at[i], source->sums[k].row[0])
                           : add(loads->total[k].row[i], source->sums[k].row[i]);
}

static void bring_to_time(ReducedLoads *loads, double time) {
    if (time == loads->time)
        return;
    loads->time = time;
    memset(loads->total, 0, (size_t)loads->entry_count * sizeof(Mat3));
    for (Index s = 0; s < loads->sources.count; s++)
        add_to_total(loads, &loads->sources.items[s], time);
}

static ReducedLoads *list_sources(const Model *model, const Body *body) {
    Scope *scope = scope_open(model->scope);
    const Scene *scene = model->scene;
    const Index count = (MASSES + body->reduction->size) * body->piece.component_total;
    ReducedLoads *loads = NEW(scope, ReducedLoads, 1);
    *loads = (ReducedLoads){scope, model, body, .entry_count = count, NEW(scope, Mat3, count), NAN};
    *APPEND(scope, loads->sources) = (Source){NULL, &scene->gravity, NEW(scope, Mat3, count)};
    if (model->loads->is_changed)
        *APPEND(scope, loads->sources) = (Source){.sums = NEW(scope, Mat3, count)};
    for (const Load *load = model->loads->items; load < model->loads->items + scene->load_count;
         load++)
        if (&model->bodies[load->scene->body] == body && !load->follower)
            *APPEND(scope, loads->sources) =
                (Source){load, &load->scene->vector, NEW(scope, Mat3, count)};
    return loads;
}

void reduced_sum_loads(const Model *model) {
    EACH_REDUCED (model, body) {
        if (body->reduction->loads)
            scope_close(body->reduction->loads->scope);
        ReducedLoads *loads = body->reduction->loads = list_sources(model, body);
        for (Index s = 0; s < loads->sources.count; s++)
            sum_source(loads, &loads->sources.items[s], 0);
        bring_to_time(loads, 0);
    }
}

void reduced_add_dead_loads(const Body *body, Vec3 *force) {
    const ReducedLoads *loads = body->reduction->loads;
    for (Index s = 0; s < loads->sources.count; s++)
        add_source(loads, &loads->sources.items[s], loads->time, force);
}

// The loads work on the frame's turn of each mode, and on its turn of the points that they move.
static void load_part(const Body *body, Index p, const Vec3 *u, Vec3 *gradient) {
    const RigidPart *part = &body->parts[p];
    const int size = body->reduction->size;
    const Mat3 *sums = body->reduction->loads->total + (MASSES + size) * p;
    const Quartet masses = part_values(part, u);
    const Mat3 turn = rigid_gradient(&part->shape, &masses);
    Mat3 moved = diagonal(0);
    for (int j = 0; j < size; j++)
        for (int i = 0; i < 3; i++) {
            const Index node = part->first_mode + j / 3;
            const Vec3 row = sums[MASSES + j].row[i];
            gradient[node].at[j % 3] -= row.at[i] + dot(turn.row[i], row);
            moved.row[i] = add_scaled(moved.row[i], u[node].at[j % 3], row);
        }
    for (int k = 0; k < MASSES && !body->reduction->is_held[p]; k++)
        gradient[part->home.node + k] =
            sub(gradient[part->home.node + k],
                add(apply(sums[k], unit_axis(0)), apply(moved, part->shape.duals.at[k])));
}

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Model *model = self;
    EACH_REDUCED (model, body) {
        EACH_PART_HERE (model, body, p)
            load_part(body, p, point->u, gradient);
    }
    return 0;
}

static void set_time(void *self, double time) {
    const Model *model = self;
    EACH_REDUCED (model, body)
        bring_to_time(body->reduction->loads, time);
}

static const TermType loads_term = {add_gradient, .set_time = set_time};

void add_reduced_loads(Model *model) {
    if (scene_reduces(model->scene))
        model_add_term(model, &loads_term, model, ROLE_LOAD);
}
