#include "solve/basis.h"

#include "model/constraints.h"
#include "model/inertia.h"
#include "model/part_model.h"
#include "model/reduced.h"
#include "solve/dense.h"
#include "solve/modes.h"

// Of the residual, in the solve for a derivative. It is about the least that floats are used for.
static const double REDUCTION = 2e-5;

typedef struct {
    Scope *scope;
    const Model *model; // of the part
    const Vibration *vibration;
    // Orthonormal: the rigid motions of a free part, and then the basis as it grows.
    LIST(Vec3 *) done;
    LIST(Vec3 *) momenta; // M times those
    // What the basis is made of. Each has a length of 1.
    LIST(Vec3 *) shapes;
    LIST(double) weights;
} Maker;

static void add_field(const Model *model, Vec3 *sum, double factor, const Vec3 *field) {
    for (Index node = 0; node < model->layout->owned; node++)
        sum[node] = add_scaled(sum[node], factor, field[node]);
}

// Takes from a shape what it has of those that are done, and makes its length 1. Gives M times it,
// or NULL if it is nothing.
static Vec3 *orthonormalize(Scope *scope, const Maker *maker, Vec3 *shape) {
    const Model *model = maker->model;
    for (Index k = 0; k < maker->done.count; k++)
        add_field(model, shape, -field_dot(model, maker->momenta.items[k], shape),
                  maker->done.items[k]);
    Vec3 *momentum = inertia_times(scope, model, shape);
    const double length = sqrt(field_dot(model, shape, momentum));
    for (Index node = 0; node < model->layout->owned; node++) {
        shape[node] = scale(1 / length, shape[node]);
        momentum[node] = scale(1 / length, momentum[node]);
    }
    return length > 0 ? momentum : NULL;
}

static void finish(Maker *maker, Vec3 *shape) {
    Vec3 *momentum = orthonormalize(maker->scope, maker, shape);
    *APPEND(maker->scope, maker->done) = shape;
    *APPEND(maker->scope, maker->momenta) = momentum;
}

static void offer(Maker *maker, Vec3 *shape, double weight) {
    Scope *scratch = scope_open(maker->scope);
    if (orthonormalize(scratch, maker, shape)) {
        *APPEND(maker->scope, maker->shapes) = shape;
        *APPEND(maker->scope, maker->weights) = weight;
    }
    scope_close(scratch);
}

static void add_rigid_motions(Maker *maker, Vec3 center) {
    for (int m = 0; m < RIGID_MODES; m++) {
        Vec3 *motion = model_field(maker->scope, maker->model);
        for (Index node = 0; node < maker->model->layout->owned; node++)
            motion[node] = m < 3 ? unit_axis(m)
                                 : cross(unit_axis(m - 3), sub(maker->model->rest[node], center));
        finish(maker, motion);
    }
}

// The force is a cubic, so its mixed second derivative along a and b is exactly the sum of
// ± f(± a ± b)/4. The shapes are taken as large as the part, so that round-off takes nothing.
static void second_derivative(Scope *scratch, const Model *model, const Vec3 *a, const Vec3 *b,
                              double size, Vec3 *sum) {
    Vec3 *u = model_field(scratch, model), *force = model_field(scratch, model);
    for (int signs = 0; signs < 4; signs++) {
        const double first = signs % 2 ? -size : size, second = signs / 2 ? -size : size;
        for (Index node = 0; node < model->layout->owned; node++)
            u[node] = add_scaled(scale(first, a[node]), second, b[node]);
        model_forces(model, u, NULL, &(Forces){.conservative = force, .other = force});
        add_field(model, sum, 1 / (4 * first * second), force);
    }
}

// K x = −∂²f/∂a∂b. A free part takes the force's rigid share as an acceleration.
static Vec3 *derivative(const Maker *maker, const Vec3 *a, const Vec3 *b, double size) {
    const Model *model = maker->model;
    Vec3 *x = model_field(maker->scope, model);
    Scope *scratch = scope_open(maker->scope);
    Vec3 *force = model_field(scratch, model);
    second_derivative(scratch, model, a, b, size, force);
    for (Index k = 0; k < maker->done.count; k++)
        add_field(model, force, -field_dot(model, maker->done.items[k], force),
                  maker->momenta.items[k]);
    constraints_keep_free(model->constraints, force);
    vibration_solve(maker->vibration, force, REDUCTION, x);
    constraints_keep_free(model->constraints, x);
    scope_close(scratch);
    return x;
}

// Without these weights the many derivatives of the high modes would crowd out the first modes.
static void offer_with_derivatives(Maker *maker, const Mode *modes, int count, double size) {
    const double lowest = modes[0].eigenvalue;
    for (int i = 0; i < count; i++)
        offer(maker, modes[i].shape, lowest / modes[i].eigenvalue);
    for (int i = 0; i < count; i++)
        for (int j = 0; j <= i; j++)
            offer(maker, derivative(maker, modes[i].shape, modes[j].shape, size),
                  lowest * lowest / (modes[i].eigenvalue * modes[j].eigenvalue));
}

static double *find_overlaps(const Maker *maker) {
    const Model *model = maker->model;
    const int count = maker->shapes.count;
    double *overlaps = NEW(maker->scope, double, count *count);
    for (int i = 0; i < count; i++) {
        Scope *scratch = scope_open(maker->scope);
        const Vec3 *momentum = inertia_times(scratch, model, maker->shapes.items[i]);
        for (int j = i; j < count; j++) {
            Vec3 sums = vec3(0, 0, 0);
            for (Index node = 0; node < model->layout->owned; node++)
                for (int k = 0; k < 3; k++)
                    sums.at[k] += momentum[node].at[k] * maker->shapes.items[j][node].at[k];
            overlaps[count * i + j] = sums.x + sums.y + sums.z;
        }
        scope_close(scratch);
    }
    team_sum(model->team, overlaps, count * count);
    return overlaps;
}

// Gives how many there are, up to `size`. Rank 0's are taken, as other processors may choose signs
// otherwise.
static int finish_components(Maker *maker, int size) {
    const Model *model = maker->model;
    const int count = maker->shapes.count;
    double *mixtures = NEW(maker->scope, double, count *count);
    int found = principal_components(maker->scope, count, find_overlaps(maker),
                                     maker->weights.items, mixtures);
    MPI_Bcast(&found, 1, MPI_INT, 0, model->team->comm);
    MPI_Bcast(mixtures, count * count, MPI_DOUBLE, 0, model->team->comm);
    for (int k = 0; k < size && k < found; k++) {
        Vec3 *shape = model_field(maker->scope, model);
        for (int j = 0; j < count; j++)
            add_field(model, shape, mixtures[count * k + j], maker->shapes.items[j]);
        finish(maker, shape);
    }
    return found < size ? found : size;
}

static _Noreturn void refuse_size(const Model *model, const Body *body, GlobalId most) {
    fail_input(
        model->scope, body->scene->reduce.place,
        "`reduce` asks for %d modes, but the mesh of body '%s' has only %lld to give; ask for "
        "fewer, or refine it",
        body->reduction->size, body->scene->name, (long long)most);
}

// From the seventh on, if it is free.
static const Mode *lowest_modes(Maker *maker, const Body *body, int count) {
    const int rigid = maker->done.count;
    maker->vibration = vibration_create(maker->scope, maker->model,
                                        model_field(maker->scope, maker->model), rigid + count, 0);
    if (body->reduction->size > maker->vibration->freedoms.total - rigid)
        refuse_size(maker->model, body, maker->vibration->freedoms.total - rigid);
    const Mode *modes = find_modes(maker->scope, maker->vibration, rigid + count, 0).items + rigid;
    if (!(modes->eigenvalue > 0))
        fail_input(maker->scope, body->scene->reduce.place,
                   "body '%s' has pieces that hinge on a vertex or an edge, which `reduce` cannot "
                   "represent; join them by faces, or part them",
                   body->scene->name);
    return modes;
}

void make_basis(const Model *model, const Body *body, Index part) {
    Scope *scratch = scope_open(model->scope);
    const PartModel alone = part_model_create(scratch, model, body, part);
    const RigidPart *frame = &body->parts[part];
    const int size = body->reduction->size;
    Maker maker = {scratch, alone.model};
    if (!body->reduction->is_held[part])
        add_rigid_motions(&maker, frame->shape.center);
    const int first = maker.done.count;
    const bool enriches = body->scene->reduce.derivatives && !body_turns_little(body);
    const int count = enriches ? (size + 1) / 2 : size;
    const Mode *modes = lowest_modes(&maker, body, count);
    for (int m = 0; m < count && !enriches; m++)
        finish(&maker, modes[m].shape);
    if (enriches) {
        const Quartet *arms = &frame->shape.arms;
        offer_with_derivatives(&maker, modes, count,
                               0.1 * sqrt(frame->mass * quartet_dot(arms, arms)));
        const int found = finish_components(&maker, size);
        if (found < size)
            refuse_size(model, body, found);
    }
    for (Index node = 0; node < alone.model->layout->owned; node++)
        for (int j = 0; j < size; j++)
            ((Vec3 *)vertex_basis(body, alone.whole_node[node]))[j] =
                scale(sqrt(frame->mass), maker.done.items[first + j][node]);
    scope_close(scratch);
}
