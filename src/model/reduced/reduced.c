#include "model/reduced/reduced.h"

#include "base/loop.h"

void reduced_create(Model *model) {
    Scope *scope = model->scope;
    for (Body *body = model->bodies; body < model->bodies + model->scene->body_count; body++) {
        if (!is_reduced(body) || model->whole)
            continue;
        const Index count = body->end_node - body->first_node, parts = body->piece.component_total;
        const int size = body->scene->reduce.modes;
        Reduction *reduction = body->reduction = NEW(scope, Reduction, 1);
        *reduction = (Reduction){size,
                                 NEW(scope, Vec3, (size_t)size * (size_t)count),
                                 NEW(scope, double, count),
                                 NEW(scope, bool, parts),
                                 .is_rooted = NEW(scope, bool, parts),
                                 .forces = NEW(scope, PartForces, parts)};
        for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++) {
            Index nodes[CURVED_TET_NODES];
            double weights[CURVED_TET_NODES];
            body_cell_weights(body, cell, weights);
            for (int n = body_cell_nodes(body, cell, nodes) - 1; n >= 0; n--)
                if (nodes[n] < model->layout->owned)
                    reduction->weights[nodes[n] - body->first_node] += weights[n];
        }
        keep_rows(model->registry, scope_format(scope, "bodies/%s/basis", body->scene->name),
                  &model->vertex_slabs[body - model->bodies], (RowShape){NUMBER_DOUBLE, {size, 3}},
                  reduction->basis);
    }
}

static void sum_values(const Model *model, const Body *body, PartValues *values) {
    TEAM_SUM(model->team, values, body->piece.component_total);
}

const PartValues *reduced_values(Scope *scope, const Model *model, const Body *body,
                                 const Vec3 *field) {
    PartValues *values = NEW(scope, PartValues, body->piece.component_total);
    EACH_PART_HERE (model, body, p) {
        values[p].masses = part_values(&body->parts[p], field);
        for (int j = 0; j < body->reduction->size; j++)
            values[p].q[j] = field[body->parts[p].first_mode + j / 3].at[j % 3];
    }
    sum_values(model, body, values);
    return values;
}

static Vec3 combine(const Body *body, Index node, const double *q) {
    const Vec3 *basis = vertex_basis(body, node);
    Vec3 sum = vec3(0, 0, 0);
    for (int j = 0; j < body->reduction->size; j++)
        sum = add_scaled(sum, q[j], basis[j]);
    return sum;
}

// An affine field.
typedef struct {
    Vec3 mean;
    Mat3 gradient;
} Affine;

static const Affine *frames_of(Scope *scope, const Body *body, const PartValues *values) {
    Affine *frames = NEW(scope, Affine, body->piece.component_total);
    for (Index p = 0; p < body->piece.component_total; p++)
        frames[p] = (Affine){quartet_mean(&values[p].masses),
                             rigid_gradient(&body->parts[p].shape, &values[p].masses)};
    return frames;
}

typedef struct {
    const Model *model;
    const Body *body;
    const PartValues *u, *values; // the same, to place the vertices
    const Affine *turns, *frames;
    Vec3 *field;
} Spreading;

static void spread_vertices(const void *context, Index begin, Index end) {
    const Spreading *s = context;
    const Body *body = s->body;
    for (Index node = body->first_node + begin; node < body->first_node + end; node++) {
        const Index p = model_component(s->model, node);
        const Vec3 own = combine(body, node, s->values[p].q);
        if (body->reduction->is_held[p]) {
            s->field[node] = own;
            continue;
        }
        const Vec3 bent = s->u == s->values ? own : combine(body, node, s->u[p].q);
        const Vec3 arm = add(sub(s->model->rest[node], body->parts[p].shape.center), bent);
        const Vec3 turned = s->u == s->values ? own : add(own, apply(s->turns[p].gradient, own));
        s->field[node] = add(add(s->frames[p].mean, apply(s->frames[p].gradient, arm)), turned);
    }
}

static void spread(const Model *model, const Vec3 *u, Vec3 *field) {
    EACH_REDUCED (model, body) {
        if (model->whole)
            return;
        Scope *scratch = scope_open(model->scope);
        Spreading s = {model, body, reduced_values(scratch, model, body, u), .field = field};
        s.values = u == field ? s.u : reduced_values(scratch, model, body, field);
        s.turns = frames_of(scratch, body, s.u);
        s.frames = frames_of(scratch, body, s.values);
        parallel_for(model->team->threads, body->end_node - body->first_node, spread_vertices, &s);
        scope_close(scratch);
    }
}

void reduced_place(const Model *model, Vec3 *u) {
    spread(model, u, u);
}

void reduced_spread(const Model *model, const Vec3 *u, Vec3 *field) {
    spread(model, u, field);
}

static void gather_body(const Model *model, const Body *body, const Vec3 *u, Vec3 *forces) {
    Scope *scratch = scope_open(model->scope);
    const PartValues *at = reduced_values(scratch, model, body, u);
    const Affine *turns = frames_of(scratch, body, at);
    PartValues *sums = NEW(scratch, PartValues, body->piece.component_total);
    for (Index node = body->first_node; node < body->end_node; node++) {
        const Vec3 force = forces[node];
        if (dot(force, force) == 0)
            continue;
        forces[node] = vec3(0, 0, 0);
        const Index p = model_component(model, node);
        const Vec3 seat = add(model->rest[node], combine(body, node, at[p].q));
        for (int k = 0; k < MASSES && !body->reduction->is_held[p]; k++)
            sums[p].masses.at[k] = add_scaled(sums[p].masses.at[k],
                                              rigid_weight(&body->parts[p].shape, k, seat), force);
        const Vec3 in_frame = add(force, apply_transposed(turns[p].gradient, force));
        for (int j = 0; j < body->reduction->size; j++)
            sums[p].q[j] += dot(vertex_basis(body, node)[j], in_frame);
    }
    sum_values(model, body, sums);
    EACH_PART_HERE (model, body, p) {
        const RigidPart *part = &body->parts[p];
        part_set(part, forces, quartet_add(part_values(part, forces), 1, &sums[p].masses));
        for (int j = 0; j < body->reduction->size; j++)
            forces[part->first_mode + j / 3].at[j % 3] += sums[p].q[j];
    }
    scope_close(scratch);
}

void reduced_gather(const Model *model, const Vec3 *u, Vec3 *forces) {
    EACH_REDUCED (model, body)
        if (!model->whole)
            gather_body(model, body, u, forces);
}

const Mat3 *reduced_take_out_frames(Scope *scope, const Model *model, const Body *body, Vec3 *u) {
    const PartValues *values = reduced_values(scope, model, body, u);
    for (Index node = body->first_node; node < body->end_node; node++)
        u[node] = combine(body, node, values[model_component(model, node)].q);
    Mat3 *rotations = NEW(scope, Mat3, body->piece.component_total);
    for (Index p = 0; p < body->piece.component_total; p++) {
        rotations[p] = rigid_gradient(&body->parts[p].shape, &values[p].masses);
        for (int i = 0; i < 3; i++)
            rotations[p].row[i].at[i] += 1;
    }
    return rotations;
}

void reduced_jacobian(const Model *model, Index node, const PartValues *u, int width,
                      double *rows) {
    const Body *body = model_body(model, node);
    const RigidShape *shape = &part_at(model, node)->shape;
    const Vec3 seat = add(model->rest[node], combine(body, node, u->q));
    const Mat3 turn = rigid_gradient(shape, &u->masses);
    for (int i = 0; i < 3; i++, rows += width) {
        for (int k = 0; k < MASSES; k++)
            rows[3 * k + i] = rigid_weight(shape, k, seat);
        for (int j = 0; j < body->reduction->size; j++) {
            const Vec3 mode = vertex_basis(body, node)[j];
            rows[3 * MASSES + j] = mode.at[i] + dot(turn.row[i], mode);
        }
    }
}

// The frame yields as if it had a quarter of the mass.
double reduced_vertex_mass(const Model *model, Index node) {
    const Body *body = model_body(model, node);
    double yield = MASSES;
    for (int j = 0; j < body->reduction->size; j++)
        yield += dot(vertex_basis(body, node)[j], vertex_basis(body, node)[j]) / 3;
    return part_at(model, node)->mass / yield;
}
