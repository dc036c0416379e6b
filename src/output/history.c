#include "output/history.h"

#include "model/inertia.h"
#include "model/rigid/rigid.h"
#include "model/tracking/tracking.h"
#include "output/folder.h"

struct History {
    Scope *scope;
    const Probe *probes;
    HistoryFile table; // on rank 0
};

// How the ranks' values of a column become one. Where all agree, the largest will do.
typedef enum { SUM, LARGEST, LEAST } Joining;

typedef struct {
    const char *owner, *name;
    char axis;
    Joining joining;
    double value;
} Column;

typedef struct {
    Scope *scope;
    LIST(Column) columns;
} Row;

static void put(Row *row, const char *owner, const char *name, Joining joining, double value) {
    *APPEND(row->scope, row->columns) = (Column){owner, name, '\0', joining, value};
}

static void put_vector(Row *row, const char *owner, const char *name, Vec3 share) {
    for (int i = 0; i < 3; i++)
        *APPEND(row->scope, row->columns) = (Column){owner, name, "xyz"[i], SUM, share.at[i]};
}

static void put_motion(Row *row, const Snapshot *snapshot) {
    const Model *model = snapshot->model;
    const State *state = snapshot->state;
    Vec3 *gravity = model_field(row->scope, model);
    for (Index node = 0; node < model->layout->owned; node++)
        if (is_point(model, node))
            gravity[node] = vector_value(&model->scene->gravity, model->rest[node], state->time);
    const Vec3 *weights = inertia_times(row->scope, model, gravity);
    const Vec3 *momenta = inertia_times(row->scope, model, state->v);
    double kinetic = 0, gravitational = 0;
    Wrench momentum = {0};
    for (Index node = 0; node < model->layout->owned; node++) {
        kinetic += dot(momenta[node], state->v[node]) / 2;
        gravitational -= dot(weights[node], add(model->rest[node], state->u[node]));
        wrench_add_at_node(&momentum, model, state->u, node, momenta[node]);
        const double held = held_vertex_weight(model, node);
        gravitational -= held * dot(gravity[node], state->u[node]);
        wrench_add(&momentum, add(model->rest[node], state->u[node]), scale(held, state->v[node]));
    }
    put(row, NULL, "kinetic", SUM, kinetic);
    put(row, NULL, "elastic", SUM, snapshot->energy[ROLE_ELASTIC]);
    put(row, NULL, "gravitational", SUM, gravitational);
    put(row, NULL, "contact", SUM, snapshot->energy[ROLE_CONTACT]);
    put_vector(row, NULL, "p", momentum.force);
    put_vector(row, NULL, "l", momentum.moment);
}

static void put_probe(Row *row, const Snapshot *snapshot, const SceneProbe *given,
                      const Probe *probe) {
    Vec3 u = vec3(0, 0, 0);
    for (int k = 0; k < probe->count; k++)
        u = add_scaled(u, probe->weights[k], snapshot->state->u[probe->nodes[k]]);
    put_vector(row, given->name, "u", u);

    static const char *const names[] = {"sxx", "syy", "szz", "sxy", "syz", "sxz"};
    for (int c = 0; c < COUNT_OF(names) && given->stress; c++) {
        double stress = 0;
        for (int k = 0; k < probe->count; k++)
            stress += probe->weights[k] * snapshot->stress.of_node[probe->nodes[k]]
                                              .row[names[c][1] - 'x']
                                              .at[names[c][2] - 'x'];
        put(row, given->name, names[c], SUM, stress);
    }
}

static void put_wrench(Row *row, const char *owner, Wrench wrench) {
    put_vector(row, owner, "f", wrench.force);
    put_vector(row, owner, "m", wrench.moment);
}

static void put_reactions(Row *row, const Snapshot *snapshot) {
    const Model *model = snapshot->model;
    const Scene *scene = model->scene;
    Wrench *reactions = NEW(row->scope, Wrench, scene->constraint_count);
    constraints_add_reactions(
        model->constraints,
        &(Point){snapshot->state->u, snapshot->is_moving ? snapshot->state->v : NULL},
        snapshot->imbalance, reactions);
    for (int c = 0; c < scene->constraint_count; c++)
        put_wrench(row, scene->constraints[c].name, reactions[c]);
    for (int o = 0; o < scene->obstacle_count; o++)
        put_wrench(row, scene->obstacles[o].name,
                   model->team->rank == 0 ? snapshot->contact.exerted[o] : (Wrench){0});
}

static void put_peak_stress(Row *row, const Snapshot *snapshot, const Body *body) {
    double peak = 0;
    for (Index node = body->first_node; node < body->end_node; node++)
        peak = fmax(peak, von_mises(snapshot->stress.of_node[node]));
    put(row, body->scene->name, "max_von_mises", LARGEST, peak);
}

static void put_poses(Row *row, const Snapshot *snapshot, const Body *body) {
    const Index count = body->piece.component_total;
    for (Index p = 0; p < count; p++) {
        const RigidPart *part = &body->parts[p];
        const char *name = count == 1 ? body->scene->name
                                      : scope_format(row->scope, "%s.%d", body->scene->name, p);
        Vec3 center = vec3(0, 0, 0);
        double turn[4] = {0};
        if (part->home.rank == snapshot->model->team->rank) {
            const Quartet u = part_values(part, snapshot->state->u);
            center = add(part->shape.center, quartet_mean(&u));
            rigid_quaternion(&part->shape, &u, turn);
        }
        put_vector(row, name, "c", center);
        put(row, name, "qw", SUM, turn[0]);
        put_vector(row, name, "q", vec3(turn[1], turn[2], turn[3]));
    }
}

static void put_tracking(Row *row, const Tracker *tracker) {
    double gap = 0, capped = 0;
    for (Index p = 0; p < tracker->patchwork.count; p++) {
        gap = fmax(gap, tracker->settled[p].gap);
        capped += tracker->settled[p].is_capped;
    }
    put(row, tracker->body->scene->name, "guide_gap", LARGEST, gap);
    put(row, tracker->body->scene->name, "capped", LARGEST, capped);
}

static void fill_row(Row *row, const Probe *probes, const Snapshot *snapshot, Effort effort) {
    const Model *model = snapshot->model;
    const Scene *scene = model->scene;
    put(row, NULL, "step", LARGEST, (double)snapshot->state->step);
    put(row, NULL, "time", LARGEST, snapshot->state->time);
    put(row, NULL, "dt", LARGEST, effort.step_size);
    put_motion(row, snapshot);
    put(row, NULL, "min_gap", LEAST, snapshot->contact.min_gap);
    put(row, NULL, "max_strain", LARGEST, model_max_strain(model, snapshot->state->u));
    put(row, NULL, "newton", LARGEST, (double)effort.newton);
    put(row, NULL, "krylov", LARGEST, (double)effort.krylov);
    for (int p = 0; p < scene->output.probe_count; p++)
        put_probe(row, snapshot, &scene->output.probes[p], &probes[p]);
    put_reactions(row, snapshot);
    for (int b = 0; b < scene->body_count; b++)
        if (body_has_tensor(&model->bodies[b], TENSOR_STRESS))
            put_peak_stress(row, snapshot, &model->bodies[b]);
    for (int b = 0; b < scene->body_count; b++)
        if (is_rigid(&model->bodies[b]))
            put_poses(row, snapshot, &model->bodies[b]);
    for (int b = 0; b < scene->body_count; b++)
        if (tracker_of(model, &model->bodies[b]))
            put_tracking(row, tracker_of(model, &model->bodies[b]));
}

static const double *join_ranks(const Team *team, const Row *row) {
    const Index count = row->columns.count;
    const Column *columns = row->columns.items;
    double *sums = NEW(row->scope, double, count), *peaks = NEW(row->scope, double, count);
    for (Index c = 0; c < count; c++)
        sums[c] = peaks[c] = columns[c].joining == LEAST ? -columns[c].value : columns[c].value;
    team_sum(team, sums, count);
    team_max(team, peaks, count);
    for (Index c = 0; c < count; c++)
        if (columns[c].joining != SUM)
            sums[c] = columns[c].joining == LEAST ? -peaks[c] : peaks[c];
    return sums;
}

Readings take_readings(Scope *scope, const Snapshot *snapshot, const Probe *probes, Effort effort) {
    Row row = {scope};
    fill_row(&row, probes, snapshot, effort);
    Readings readings = {.values = join_ranks(snapshot->model->team, &row)};
    for (const Column *column = row.columns.items; column < row.columns.items + row.columns.count;
         column++)
        *APPEND(scope, readings.names) =
            scope_format(scope, "%s%s%s%.1s", column->owner ? column->owner : "",
                         column->owner ? "." : "", column->name, &column->axis);
    return readings;
}

typedef struct {
    History *history;
    const char *path;
    Names columns;
    int64_t last_step;
} Opening;

static void open_table(void *argument) {
    const Opening *opening = argument;
    opening->history->table = history_file_open(opening->history->scope, opening->path,
                                                opening->columns, opening->last_step);
}

History *history_open(Scope *scope, const Snapshot *snapshot, const Probe *probes,
                      const char *folder, int64_t last_step) {
    History *history = NEW(scope, History, 1);
    *history = (History){scope, probes};
    Scope *scratch = scope_open(scope);
    Opening opening = {history, path_in(scope, folder, HISTORY_FILE),
                       take_readings(scratch, snapshot, probes, (Effort){0}).names, last_step};
    team_delegate(snapshot->model->team, scope, open_table, &opening);
    scope_close(scratch);
    return history;
}

void history_write(History *history, const Snapshot *snapshot, Effort effort) {
    Row row = {scope_open(history->scope)};
    fill_row(&row, history->probes, snapshot, effort);
    const double *values = join_ranks(snapshot->model->team, &row);
    if (history->table.file)
        history_file_add(&history->table, values, row.columns.count);
    scope_close(row.scope);
}

void history_sync(const History *history) {
    if (history->table.file)
        text_sync(history->table.file);
}
