#include "model/shell/provot.h"

#include "base/loop.h"
#include "model/assembly/sites.h"
#include "model/constraints/constraints.h"

#include <stdlib.h>

// As shares of the limit: the excess that ends the second pass, and the most that may be left.
static const double GOAL = 0.04, TOLERABLE = 0.1;
// The most of its excess that the later half of all rounds may leave.
static const double STILL_FALLING = 0.9;
enum { HOLDING_ROUNDS = 24, ROUNDS_BETWEEN_CHECKS = 8 };

typedef struct {
    Index ends[2];
    Vec3 rest;
    double limit, leeway; // the length there, and that less the rest length
    double mass;          // that its ends have for it, if they share theirs among their springs
    Vec3 tension;         // on its first end, in the last step's first pass

    // Within a pass. Impulses are mass × way, on the first end.
    double longest;
    Vec3 impulse, trial; // the last round's, and that moved on by the momentum
} Spring;

struct Provot {
    const Model *model;
    LIST(Spring) springs;
    Buckets at_node; // 2 × spring + end, for the owned nodes
    Vec3 *force, *settled_force;
    Records tensions; // as last settled: on each owned end, by its id and the place there
    // The time that the force is a mean over: the last step, or what is left of a longer one.
    double span, settled_span;
    int most_rounds;

    // Within a step.
    double h, momentum;
    Vec3 *held_back, *old_force; // the way that velocities follow, and the force before it
    Vec3 *loose, *corrected;     // before and after a pass
};

static double add_gradient(void *self, const Point *point, Vec3 *gradient) {
    (void)point;
    const Provot *provot = self;
    for (Index node = 0; node < provot->model->layout->owned && provot->model->is_explicit; node++)
        gradient[node] = sub(gradient[node], provot->force[node]);
    return 0;
}

static Vec3 span_of(const Provot *provot, const Spring *spring) {
    return add(spring->rest,
               sub(provot->corrected[spring->ends[1]], provot->corrected[spring->ends[0]]));
}

// On the end that is the kth of `at_node`.
static Vec3 tension_at(const Provot *provot, Index k) {
    const Index use = provot->at_node.values[k];
    return scale(use % 2 ? -1 : 1, provot->springs.items[use / 2].tension);
}

// The springs at a vertex are in the order of the cells, whatever the partition.
static Record record_of(const Provot *provot, Index node, Index k) {
    const Vec3 force = tension_at(provot, k);
    return (Record){{model_node_id(provot->model, node), k - provot->at_node.first[node]},
                    {force.x, force.y, force.z}};
}

static bool is_taut(const Provot *provot, Index k) {
    const Vec3 tension = provot->springs.items[provot->at_node.values[k] / 2].tension;
    return dot(tension, tension) > 0;
}

static void let_go(Provot *provot) {
    model_clear_field(provot->model, provot->force);
    for (Index k = 0; k < provot->springs.count; k++)
        provot->springs.items[k].tension = vec3(0, 0, 0);
    provot->span = 0;
}

static void settle(void *self) {
    Provot *provot = self;
    const Model *model = provot->model;
    const Index *first = provot->at_node.first;
    if (!model->is_explicit)
        let_go(provot);
    provot->settled_span = provot->span;
    model_copy_field(model, provot->force, provot->settled_force);
    Index count = 0;
    for (Index k = 0; k < first[model->layout->owned]; k++)
        count += is_taut(provot, k);
    Record *records = records_reset(&provot->tensions, count);
    for (Index node = 0, r = 0; node < model->layout->owned; node++)
        for (Index k = first[node]; k < first[node + 1]; k++)
            if (is_taut(provot, k))
                records[r++] = record_of(provot, node, k);
    qsort(records, (size_t)count, sizeof *records, compare_records);
}

static void rewind_to_settled(void *self) {
    Provot *provot = self;
    const Records *records = &provot->tensions;
    model_copy_field(provot->model, provot->settled_force, provot->force);
    provot->span = provot->settled_span;
    for (Index node = 0; node < provot->model->layout->owned; node++)
        for (Index k = provot->at_node.first[node]; k < provot->at_node.first[node + 1]; k++) {
            const Record key = record_of(provot, node, k);
            const Record *found = records->count > 0
                                      ? bsearch(&key, records->items, (size_t)records->count,
                                                sizeof key, compare_records)
                                      : NULL;
            const Index use = provot->at_node.values[k];
            provot->springs.items[use / 2].tension =
                found ? scale(use % 2 ? -1 : 1,
                              vec3(found->values[0], found->values[1], found->values[2]))
                      : vec3(0, 0, 0);
        }
}

static const Stepping stepping = {.settle = settle, .rewind = rewind_to_settled};
static const TermType provot_term = {add_gradient, .stepping = &stepping};

// Where the texture gives the rest shape, a seam may have two lengths. The longer counts.
static double rest_length(const Body *body, const Site *site, Vec3 edge) {
    double length = 0;
    for (int k = 0; k < 2; k++) {
        const double uv_scale = body_bulk(body, site->cells[k]).uv_scale;
        const int side = uv_scale > 0 ? side_at(&body->piece, site->cells[k], site->corners) : 0;
        const RestShape shape = cell_shape(body, site->cells[k]);
        length = fmax(length, uv_scale > 0 ? uv_scale * norm(sub(shape.uv[side_end(side)],
                                                                 shape.uv[side_start(side)]))
                                           : norm(edge));
    }
    return length;
}

static void add_springs(Provot *provot, const Body *body, StencilKind kind) {
    const Model *model = provot->model;
    Scope *scratch = scope_open(model->scope);
    const Sites sites = body_sites(scratch, body, kind);
    for (const Site *site = sites.items; site < sites.items + sites.count; site++) {
        const Index a = body->node[site->corners[0]], b = body->node[site->corners[1]];
        if (a >= model->layout->owned && b >= model->layout->owned)
            continue;
        const Vec3 edge = sub(model->rest[b], model->rest[a]);
        const double length = rest_length(body, site, edge),
                     leeway = body->scene->strain_limit * length;
        *APPEND(model->scope, provot->springs) = (Spring){{a, b}, edge, length + leeway, leeway};
    }
    scope_close(scratch);
}

static void connect_springs(Provot *provot) {
    const Model *model = provot->model;
    const Index owned = model->layout->owned;
    Scope *scratch = scope_open(model->scope);
    Pairs pairs = {0};
    double *lightness = NEW(scratch, double, model->layout->count);
    for (Index k = 0; k < 2 * provot->springs.count; k++) {
        const Index node = provot->springs.items[k / 2].ends[k % 2];
        if (node >= owned)
            continue;
        *APPEND(scratch, pairs) = (Pair){node, k};
        lightness[node] += 1 / model->mass[node];
    }
    provot->at_node = sort_into_buckets(model->scope, pairs.items, pairs.count, owned);
    halo_share(&model->layout->halo, sizeof(double), lightness);
    for (Spring *spring = provot->springs.items;
         spring < provot->springs.items + provot->springs.count; spring++)
        spring->mass = 1 / (lightness[spring->ends[0]] + lightness[spring->ends[1]]);
    scope_close(scratch);
}

Provot *provot_create(Model *model) {
    Scope *scope = model->scope;
    Provot *provot = NEW(scope, Provot, 1);
    *provot = (Provot){model,
                       .force = model_field(scope, model),
                       .settled_force = model_field(scope, model),
                       .tensions.parent = scope,
                       .most_rounds = 2000 + 100 * (int)sqrt((double)model->vertex_total),
                       .held_back = model_field(scope, model),
                       .old_force = model_field(scope, model),
                       .loose = model_field(scope, model),
                       .corrected = model_field(scope, model)};
    EACH_BODY (model, body) {
        if (body->scene->strain_limit == 0)
            continue;
        add_springs(provot, body, body_energy(body, ON_THREADS) ? ON_THREADS : ON_EDGES);
        if (body_energy(body, ON_DIAGONALS))
            add_springs(provot, body, ON_DIAGONALS);
    }
    connect_springs(provot);
    model_keep_field(model, "limit_force", provot->settled_force);
    KEEP(model->registry, "strain_limit/span", provot->settled_span);
    keep_records(model->registry, "strain_limit/tensions", model_node_slab(model),
                 &provot->tensions);
    model_add_term(model, &provot_term, provot, ROLE_LOAD);
    return provot;
}

static Vec3 pull_at(const Provot *provot, Index node) {
    Vec3 sum = vec3(0, 0, 0);
    for (Index k = provot->at_node.first[node]; k < provot->at_node.first[node + 1]; k++) {
        const Index use = provot->at_node.values[k];
        sum = add_scaled(sum, use % 2 ? -1 : 1, provot->springs.items[use / 2].trial);
    }
    return sum;
}

static void move_nodes(const void *context, Index begin, Index end) {
    const Provot *provot = context;
    const Model *model = provot->model;
    for (Index node = begin; node < end; node++)
        provot->corrected[node] = add_scaled(provot->loose[node], 1 / model->mass[node],
                                             node_free_part(model, node, pull_at(provot, node)));
}

// Each spring gets what it would need if its own impulse were taken back first.
static void pull_springs(const void *context, Index begin, Index end) {
    const Provot *provot = context;
    for (Spring *spring = provot->springs.items + begin; spring < provot->springs.items + end;
         spring++) {
        const Vec3 loose = add_scaled(spring->trial, spring->mass, span_of(provot, spring));
        const double square = dot(loose, loose), most = spring->mass * spring->longest;
        const Vec3 impulse = scale(square > most * most ? 1 - most / sqrt(square) : 0, loose);
        spring->trial = add_scaled(impulse, provot->momentum, sub(impulse, spring->impulse));
        spring->impulse = impulse;
    }
}

static void follow_impulses(Provot *provot) {
    const Model *model = provot->model;
    parallel_for(model->team->threads, model->layout->owned, move_nodes, provot);
    layout_share(model->layout, provot->corrected);
}

static void make_rounds(Provot *provot, int first, int count) {
    for (int round = first; round < first + count; round++) {
        provot->momentum = round / (round + 3.0);
        parallel_for(provot->model->team->threads, provot->springs.count, pull_springs, provot);
        follow_impulses(provot);
    }
}

// Of this rank's springs: the most that one is past its limit, as a share of that, and where.
static double worst_excess(const Provot *provot, Index *node) {
    double worst = 0;
    for (const Spring *spring = provot->springs.items;
         spring < provot->springs.items + provot->springs.count; spring++) {
        const double excess = (norm(span_of(provot, spring)) - spring->limit) / spring->leeway;
        if (excess > worst) {
            worst = excess;
            *node = spring->ends[0];
        }
    }
    return worst;
}

static bool any_exceeds(const Provot *provot, double share) {
    return team_any(provot->model->team, worst_excess(provot, &(Index){0}) > share);
}

// The step has gone by the old force, which is taken back: over the step, and over as much before
// it as the force is `trusted` for.
static void loosen(Provot *provot, const Vec3 *u, double trusted) {
    const Model *model = provot->model;
    const double time_squared = provot->h * provot->h * (1 + trusted) / 2;
    model_copy_field(model, provot->force, provot->old_force);
    constraints_keep_free(model->constraints, provot->old_force);
    for (Index node = 0; node < model->layout->owned; node++)
        provot->loose[node] =
            add_scaled(u[node], -time_squared / model->mass[node], provot->old_force[node]);
}

static void hold_springs(Provot *provot, const Vec3 *start, double trusted) {
    Spring *first = provot->springs.items, *end = first + provot->springs.count;
    model_copy_field(provot->model, start, provot->corrected);
    layout_share(provot->model->layout, provot->corrected);
    bool is_any_taut = false;
    for (Spring *spring = first; spring < end; spring++) {
        spring->longest = fmax(spring->limit, norm(span_of(provot, spring)));
        spring->trial = spring->impulse = scale(trusted * provot->h * provot->h, spring->tension);
        is_any_taut |= dot(spring->tension, spring->tension) > 0;
    }
    follow_impulses(provot);
    if (team_any(provot->model->team, is_any_taut) || any_exceeds(provot, 0))
        make_rounds(provot, 0, HOLDING_ROUNDS);
}

// A jerk within a short step is spread over the span, or its force would have no bound.
static void update_force(Provot *provot) {
    const double h = provot->h, share = h / provot->span;
    for (Spring *spring = provot->springs.items;
         spring < provot->springs.items + provot->springs.count; spring++) {
        const bool is_slack = dot(spring->trial, spring->trial) == 0;
        spring->tension = add_scaled(scale(is_slack ? 0 : 1 - share, spring->tension),
                                     share / (h * h), spring->trial);
    }
    for (Index node = 0; node < provot->model->layout->owned; node++) {
        provot->force[node] = vec3(0, 0, 0);
        for (Index k = provot->at_node.first[node]; k < provot->at_node.first[node + 1]; k++)
            provot->force[node] = add(provot->force[node], tension_at(provot, k));
    }
}

static double team_excess(const Provot *provot) {
    double worst = worst_excess(provot, &(Index){0});
    team_max(provot->model->team, &worst, 1);
    return worst;
}

// After the first pass: the most that a spring has grown past its limit in this step, as a share of
// the worst excess.
static double share_gained(const Provot *provot) {
    double gain = 0;
    for (const Spring *spring = provot->springs.items;
         spring < provot->springs.items + provot->springs.count; spring++)
        gain = fmax(gain, (norm(span_of(provot, spring)) - spring->longest) / spring->leeway);
    team_max(provot->model->team, &gain, 1);
    return gain / team_excess(provot);
}

static void follow_shortening(Provot *provot, double share) {
    for (Index node = 0; node < provot->model->layout->owned; node++) {
        provot->held_back[node] = add_scaled(provot->held_back[node], share,
                                             sub(provot->corrected[node], provot->loose[node]));
        provot->force[node] = add_scaled(provot->force[node], share / (provot->h * provot->span),
                                         pull_at(provot, node));
    }
}

// Where the rounds run out, a limit that can be kept is still being neared.
static bool shorten_springs(Provot *provot) {
    if (!any_exceeds(provot, GOAL / 4))
        return true;
    const double gained = share_gained(provot);
    model_copy_field(provot->model, provot->corrected, provot->loose);
    for (Spring *spring = provot->springs.items;
         spring < provot->springs.items + provot->springs.count; spring++) {
        spring->longest = spring->limit;
        spring->trial = spring->impulse = vec3(0, 0, 0);
    }
    double excess = INFINITY, half_way = INFINITY;
    for (int round = 0; round < provot->most_rounds && excess > GOAL;
         round += ROUNDS_BETWEEN_CHECKS) {
        make_rounds(provot, round, ROUNDS_BETWEEN_CHECKS);
        excess = team_excess(provot);
        half_way = round < provot->most_rounds / 2 ? excess : half_way;
    }
    follow_shortening(provot, gained);
    return excess <= GOAL || excess <= fmin(TOLERABLE, STILL_FALLING * half_way);
}

bool provot_correct(Provot *provot, double h, const Vec3 *start, Vec3 *u, Spot *spot) {
    const Model *model = provot->model;
    // A force that is a mean over a far shorter time counts only for its impulse.
    const double trusted = fmin(2 * provot->span / h, 1);
    provot->h = h;
    provot->span = fmax(provot->span - h, h);
    loosen(provot, u, trusted);
    hold_springs(provot, start, trusted);
    update_force(provot);
    for (Index node = 0; node < model->layout->owned; node++)
        provot->held_back[node] = sub(provot->corrected[node], u[node]);
    const bool is_kept = shorten_springs(provot);
    model_copy_field(model, provot->corrected, u);
    if (is_kept)
        return true;
    Index node = -1;
    const double worst = worst_excess(provot, &node);
    *spot = model_agree_on_spot(model, node, -worst);
    return false;
}

void provot_correct_velocity(const Provot *provot, double lead, Vec3 *v) {
    const Model *model = provot->model;
    for (Index node = 0; node < model->layout->owned; node++) {
        const Vec3 change = sub(provot->force[node], provot->old_force[node]);
        v[node] =
            add_scaled(add_scaled(v[node], 1 / provot->h, provot->held_back[node]),
                       lead * provot->h / model->mass[node], node_free_part(model, node, change));
    }
}
