#include "solve/modes/basis.h"

#include "model/constraints/constraints.h"
#include "model/inertia.h"
#include "model/reduced/part_model.h"
#include "model/reduced/reduced.h"
#include "solve/modes/dense.h"
#include "solve/modes/modes.h"

// Of the residual, in the solve for a derivative. It is about the least that floats are used for.
static const double REDUCTION = 2e-5;

typedef struct {
    Scope *scope;
    const Model *model; // of the part
    const Vibration *vibration;
    // Orthonormal: the rigid motions of a free part, and then the basis as it grows.
    LIST(Vec3 *) finished;
    LIST(Vec3 *) momenta; // M times those
    // What the basis is made of. Each has a length of 1.
    LIST(Vec3 *) shapes;
    LIST(double) weights;
    const RigidPart *frame; // of a part that is free but rooted, and else NULL
} Maker;

static void add_field(const Model *model, Vec3 *sum, double factor, const Vec3 *field) {
    for (Index node = 0; node < model->layout->owned; node++)
        sum[node] = add_scaled(sum[node], factor, field[node]);
}

// Takes from a shape what it has of those that are finished, and makes its length 1. Gives M times
// it, or NULL if it is nothing.
static Vec3 *orthonormalize(Scope *scope, const Maker *maker, Vec3 *shape) {
    const Model *model = maker->model;
    for (Index k = 0; k < maker->finished.count; k++)
        add_field(model, shape, -field_dot(model, maker->momenta.items[k], shape),
                  maker->finished.items[k]);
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
    *APPEND(maker->scope, maker->finished) = shape;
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
        add_field(model, sum, -1 / (4 * first * second), force);
    }
}

// K x = −∂²f/∂a∂b for the gradient f. A free part takes the force's rigid share as an acceleration.
static Vec3 *derivative(const Maker *maker, const Vec3 *a, const Vec3 *b, double size) {
    const Model *model = maker->model;
    Vec3 *x = model_field(maker->scope, model);
    Scope *scratch = scope_open(maker->scope);
    Vec3 *force = model_field(scratch, model);
    second_derivative(scratch, model, a, b, size, force);
    for (Index k = 0; k < maker->finished.count; k++)
        add_field(model, force, -field_dot(model, maker->finished.items[k], force),
                  maker->momenta.items[k]);
    constraints_keep_free(model->constraints, force);
    vibration_solve(maker->vibration, force, REDUCTION, x);
    constraints_keep_free(model->constraints, x);
    scope_close(scratch);
    return x;
}

// The small turn that the part's frame takes from a shape.
static Vec3 turn_of(const Maker *maker, const Vec3 *shape) {
    const Model *model = maker->model;
    Scope *scratch = scope_open(maker->scope);
    const Vec3 *momentum = inertia_times(scratch, model, shape);
    Vec3 moment = vec3(0, 0, 0);
    for (Index node = 0; node < model->layout->owned; node++)
        moment =
            add(moment, cross(sub(model->rest[node], maker->frame->shape.center), momentum[node]));
    team_sum(model->team, moment.at, 3);
    scope_close(scratch);
    return rigid_spin_for(&maker->frame->shape.arms, scale(MASSES / maker->frame->mass, moment));
}

// A frame that turns by W = Σ qᵢ Wᵢ sees (I − W + W²/2)(X + u) − X, whose second derivative has
// more than that of u.
static void see_from_frame(const Maker *maker, const Vec3 *a, const Vec3 *b, Vec3 *derivative) {
    const Vec3 first = turn_of(maker, a), second = turn_of(maker, b);
    for (Index node = 0; node < maker->model->layout->owned; node++) {
        const Vec3 arm = sub(maker->model->rest[node], maker->frame->shape.center);
        derivative[node] =
            add(derivative[node], add(cross(first, sub(scale(0.5, cross(second, arm)), b[node])),
                                      cross(second, sub(scale(0.5, cross(first, arm)), a[node]))));
    }
}

// Without these weights the many derivatives of the high modes would crowd out the first modes. The
// lowest of all weigh so much that they stay as they are.
static void offer_with_derivatives(Maker *maker, const Mode *modes, int count, int kept,
                                   double size) {
    LIST(Vec3 *) derivatives = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j <= i; j++) {
            Vec3 *shape = derivative(maker, modes[i].shape, modes[j].shape, size);
            if (maker->frame)
                see_from_frame(maker, modes[i].shape, modes[j].shape, shape);
            *APPEND(maker->scope, derivatives) = shape;
        }
    if (maker->frame)
        add_rigid_motions(maker, maker->frame->shape.center);
    const double lowest = modes[0].eigenvalue;
    for (int i = 0; i < count; i++) {
        offer(maker, modes[i].shape, i < kept ? 100 : lowest / modes[i].eigenvalue);
        for (int j = 0; j <= i; j++)
            offer(maker, derivatives.items[pair_index(i, j)],
                  lowest * lowest / (modes[i].eigenvalue * modes[j].eigenvalue));
    }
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
    const int rigid = maker->finished.count;
    maker->vibration = vibration_create(maker->scope, maker->model,
                                        model_field(maker->scope, maker->model), rigid + count, 0);
    if (body->reduction->size > maker->vibration->freedoms.total - rigid)
        refuse_size(maker->model, body, maker->vibration->freedoms.total - rigid);
    const Mode *modes = find_modes(maker->scope, maker->vibration, rigid + count).items + rigid;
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
    const bool is_held = body->reduction->is_held[part],
               is_rooted = body->reduction->is_rooted[part];
    Maker maker = {scratch, alone.model, .frame = is_rooted && !is_held ? frame : NULL};
    if (!is_rooted)
        add_rigid_motions(&maker, frame->shape.center);
    const int first = is_held ? 0 : RIGID_MODES;
    const bool enriches = body->scene->reduce.derivatives && !body_turns_little(body) && size > 2;
    const int count = enriches ? (size + 1) / 2 : size, kept = (int)fmax(2, ceil(size / 3.0));
    const Mode *modes = lowest_modes(&maker, body, count);
    if (is_rooted && !is_held && !enriches)
        add_rigid_motions(&maker, frame->shape.center);
    for (int m = 0; m < count && !enriches; m++)
        finish(&maker, modes[m].shape);
    if (enriches) {
        const Quartet *arms = &frame->shape.arms;
        offer_with_derivatives(&maker, modes, count, kept,
                               0.1 * sqrt(frame->mass * quartet_dot(arms, arms)));
        const int found = finish_components(&maker, size);
        if (found < size)
            refuse_size(model, body, found);
    }
    for (Index node = 0; node < alone.model->layout->owned; node++)
        for (int j = 0; j < size; j++)
            ((Vec3 *)vertex_basis(body, alone.whole_node[node]))[j] =
                scale(sqrt(frame->mass), maker.finished.items[first + j][node]);
    scope_close(scratch);
}
