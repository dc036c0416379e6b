#include "contact/touch.h"

int compare_touches(const void *a, const void *b) {
    return compare_record_ids(((const Touch *)a)->ids, ((const Touch *)b)->ids);
}

const Touch *touches_find(const Touches *touches, Index vertex, const GlobalId *ids) {
    if (touches->count == 0)
        return NULL;
    for (Index low = touches->first[vertex], high = touches->first[vertex + 1]; low < high;) {
        const Index middle = low + (high - low) / 2;
        const int order = compare_record_ids(touches->items[middle].ids, ids);
        if (order == 0)
            return &touches->items[middle];
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return NULL;
}

const Touch *touches_find_alike(const Touches *touches, Index vertex, const Touch *touch) {
    const Touch *best = NULL;
    const TouchRun run = touches_of(touches, vertex);
    for (const Touch *other = run.begin; other != run.end; other++)
        if (touch_other(other) == touch_other(touch) &&
            dot(other->memory.normal, touch->memory.normal) > ALIKE_COSINE &&
            other->memory.push > (best ? best->memory.push : 0))
            best = other;
    return best;
}

static Vec3 stretch(const Touch *touch, const Vec3 *u) {
    Vec3 q = touch->anchor;
    for (int k = 0; k < touch->size; k++)
        q = add_scaled(q, touch->weights[k], u[touch->nodes[k]]);
    return q;
}

static Vec3 across(Vec3 normal, Vec3 vector) {
    return add_scaled(vector, -dot(normal, vector), normal);
}

Vec3 touch_slip(const Touch *touch, const Vec3 *u) {
    return across(touch->memory.normal, stretch(touch, u));
}

static double grip_of(const Touch *touch) {
    return touch->friction * touch->memory.push;
}

static Vec3 at_most(double length, Vec3 vector) {
    const double size = norm(vector);
    return size > length ? scale(length / size, vector) : vector;
}

// While slipping along d, the exact Hessian is (grip / |slip|) (T − d dᵀ), which would let Newton's
// method overshoot the narrow range that sticks. So one d is the direction foreseen by the last
// iteration (Chan, Golub and Mulet 1999): the same in the end, and cautious while the slip turns.
static Mat3 friction_stiffness(const Touch *touch, Vec3 slip) {
    const Vec3 normal = touch->memory.normal;
    const double grip = grip_of(touch), length = norm(slip);
    if (grip == 0)
        return diagonal(0);
    const bool sticks = touch->shear * length <= grip;
    const double secant = sticks ? touch->shear : grip / length;
    const Mat3 tangential = add_outer(diagonal(secant), scale(-secant, normal), normal);
    if (sticks)
        return tangential;
    const Vec3 along = scale(1 / length, slip);
    const Vec3 foreseen = scale(-0.5 / length, at_most(grip, across(normal, touch->memory.drag)));
    return add_outer(add_outer(tangential, along, foreseen), foreseen, along);
}

// On the tangent to the law at the touch's own slip.
static Vec3 linear_drag(const Touch *touch, Vec3 slip) {
    return add(at_most(grip_of(touch), scale(touch->shear, touch->slip)),
               apply(friction_stiffness(touch, touch->slip), sub(slip, touch->slip)));
}

void touch_linearize_friction(Touch *touch, Vec3 slip) {
    touch->has_linear_friction = true;
    touch->slip = slip;
    touch->memory.drag = at_most(grip_of(touch), scale(touch->shear, slip));
}

Response touch_respond(const Touch *touch, const Vec3 *u) {
    const Vec3 q = stretch(touch, u), slip = across(touch->memory.normal, q);
    const double stiffness = touch->shear, grip = grip_of(touch);
    const double depth = -dot(touch->memory.normal, q), length = norm(slip);
    const double push = depth > 0 || touch->may_pull ? touch->stiffness * depth : 0;
    if (touch->has_linear_friction) {
        const Vec3 drag = linear_drag(touch, slip), unslipped = linear_drag(touch, vec3(0, 0, 0));
        return (Response){push, (push * depth + dot(add(unslipped, drag), slip)) / 2, drag};
    }
    if (stiffness * length <= grip)
        return (Response){push, (push * depth + stiffness * length * length) / 2,
                          scale(stiffness, slip)};
    return (Response){push, push * depth / 2 + grip * (length - grip / (2 * stiffness)),
                      scale(grip / length, slip), length - grip / stiffness};
}

// One that just touches counts, so that a body placed on the floor is held from the start.
bool touch_stiffness(const Touch *touch, const Vec3 *u, Mat3 *stiffness) {
    const Vec3 q = stretch(touch, u), normal = touch->memory.normal;
    const bool pushes = dot(normal, q) <= 0 || touch->may_pull;
    const Vec3 slip = touch->has_linear_friction ? touch->slip : across(normal, q);
    *stiffness = add_outer(friction_stiffness(touch, slip),
                           scale(pushes * touch->stiffness, normal), normal);
    return pushes || grip_of(touch) > 0;
}

void touch_remember(Touch *touch, const Vec3 *u) {
    const Response response = touch_respond(touch, u);
    touch->memory.push = fmax(response.push, 0);
    touch->memory.drag = response.drag;
    touch->memory.slid = response.slid > 0 ? touch->memory.slid + response.slid : 0;
}

void touch_remember_lone_solve(Touch *touch, const Vec3 *u) {
    const Vec3 foreseen = touch->memory.drag;
    touch->has_linear_friction = false;
    touch_remember(touch, u);
    if (dot(foreseen, touch->memory.drag) < 0)
        touch->memory.slid = 0;
}

// A spring that was open took no part in the solve, and its depth now says nothing of the force
// that is needed. One that was to close a gap and closed less than half of it is too slack.
void touch_foresee(Touch *touch, const Vec3 *u, double share) {
    Memory *memory = &touch->memory;
    const Vec3 q = stretch(touch, u);
    const double stiffness = touch->stiffness, grip = grip_of(touch);
    const double depth = -dot(memory->normal, q), aim = memory->push / stiffness;
    const bool was_closed = touch->may_pull || aim + touch->lack >= 0;
    const double push = was_closed * stiffness * fmax(depth - (1 - share) * touch->lack, 0);
    const bool is_slack = share == 1 && push > 0 && (touch->margin == 0 || touch->is_deep) &&
                          fabs(touch->lack) > 0.02 * fabs(touch->gap) &&
                          (depth - aim) / touch->lack > 0.5;
    const Vec3 drag = linear_drag(touch, across(memory->normal, q));
    memory->drag = grip > 0 ? scale(push / memory->push, at_most(grip, drag)) : vec3(0, 0, 0);
    memory->push = push;
    memory->stiffness = is_slack ? 4 * stiffness : stiffness;
}
