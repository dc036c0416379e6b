#include "contact/forces.h"

#include "base/harvest.h"
#include "base/loop.h"
#include "model/rigid/rigid.h"

#include <string.h>

typedef struct {
    const Touches *touches;
    const Points *points;
    const Contact *contact;
    Vec3 *gradients; // by each touch's q
} Pass;

static void respond(const void *context, Index begin, Index end, double *energy) {
    const Pass *pass = context;
    for (Index t = begin; t < end; t++) {
        const Touch *touch = &pass->touches->items[t];
        const Response response = touch_respond(touch, pass->points->trial);
        pass->gradients[t] = response_gradient(touch, response);
        *energy += response.energy;
    }
}

static double add_settled_gradient(const Contact *contact, Vec3 *gradient) {
    for (Index node = 0; node < contact->model->layout->owned; node++)
        gradient[node] = sub(gradient[node], contact->report.force[node]);
    return contact->model->team->rank == 0 ? contact->report.energy : 0;
}

double contact_add_gradient(void *self, const Point *point, Vec3 *gradient) {
    const Contact *contact = self;
    if (!contact->is_stepping)
        return add_settled_gradient(contact, gradient);
    if (!contact->has_touches)
        return 0;
    const Points *points = contact_points(contact);
    const Touches *touches = &contact->now;
    points_set(points, point->u, points->trial);
    Scope *scratch = scope_open(contact->model->scope);
    const Pass pass = {touches, points, contact, NEW(scratch, Vec3, touches->count)};
    double energy = 0;
    parallel_sum(contact->model->team->threads, touches->count, respond, &pass, 1, &energy);

    Vec3 *sums = memset(points->gradient, 0, (size_t)points->count * sizeof(Vec3));
    for (Index t = 0; t < touches->count; t++) {
        const Touch *touch = &touches->items[t];
        for (int k = 0; k < touch->size; k++)
            sums[touch->nodes[k]] =
                add_scaled(sums[touch->nodes[k]], touch->weights[k], pass.gradients[t]);
    }
    scope_close(scratch);
    halo_collect(&points->halo, 3, MPI_SUM, sums->at);
    for (Index node = 0; node < points->halo.owned; node++)
        gradient[node] = add(gradient[node], sums[node]);
    return energy;
}

static void link_node(Link *link, Address node, double weight) {
    int k = 0;
    while (k < link->size && compare_addresses(&link->nodes[k], &node) != 0)
        k++;
    link->size += k == link->size;
    link->nodes[k] = node;
    link->weights[k] += weight;
}

// Over the nodes of a touch, with a rigid body's masses for its vertices.
static void add_link(const Pass *pass, const Touch *touch, const double *weights, Mat3 stiffness,
                     Basket *basket) {
    Link *link = basket_add(basket);
    *link = (Link){.stiffness = stiffness};
    for (int k = 0; k < touch->size; k++) {
        const Trait *trait = &pass->points->traits[touch->nodes[k]];
        if (!trait->is_rigid) {
            link->nodes[link->size] = trait->home;
            link->weights[link->size++] = weights[k];
            continue;
        }
        const RigidPart *part = &pass->contact->model->bodies[trait->collider].parts[trait->part];
        for (int m = 0; m < MASSES; m++)
            link_node(link, (Address){part->home.rank, part->home.node + m},
                      weights[k] * rigid_weight(&part->shape, m, trait->rest));
    }
}

// On a sphere or a capsule of radius R, an edge or a face that tilts by θ rolls on and closes its
// gap by R θ²/2. Newton's method would overshoot without that stiffness, R × push for each θ.
static void link_tilts(const Pass *pass, const Touch *touch, Basket *basket) {
    const int o = touch_other(touch) - pass->contact->model->scene->body_count;
    if (o < 0 || touch->size < 2 || touch->memory.push == 0)
        return;
    const Obstacle *obstacle = &pass->contact->surface->obstacles[o];
    if (obstacle->radius == 0)
        return;
    const Points *points = pass->points;
    const Vec3 normal = touch->memory.normal;
    const Mat3 stiffness =
        add_outer(diagonal(0), scale(obstacle->radius * touch->memory.push, normal), normal);
    const int first = touch->size == 3 && touch->weights[0] == 0, second = first + 1;
    if (touch->weights[first] == 0)
        return;
    Vec3 side = points_between(points, points->trial, touch->nodes[first], touch->nodes[second]);
    if (touch_other_corners(touch) == 2) // only the part across the capsule's axis rolls
        side = cross(side, normalized(points_between(points, points->end, (Index)touch->ids[2],
                                                     (Index)touch->ids[3])));
    const double length = fmax(norm(side), sqrt(obstacle->radius * fabs(touch->gap)));
    double weights[3] = {0};
    weights[first] = -1 / length;
    weights[second] = 1 / length;
    add_link(pass, touch, weights, stiffness, basket);
    if (touch->size - first < 3)
        return;
    const Vec3 arm = points_between(points, points->trial, touch->nodes[0], touch->nodes[2]);
    const double foot = dot(arm, side) / dot(side, side),
                 height = norm(add_scaled(arm, -foot, side));
    add_link(pass, touch, (double[]){(foot - 1) / height, -foot / height, 1 / height}, stiffness,
             basket);
}

// So does a segment or an edge on a rod, with the two sides' thickness for R.
static void link_rod_tilts(const Pass *pass, const Touch *touch, Basket *basket) {
    const Points *points = pass->points;
    const Trait *traits = points->traits;
    const Index *nodes = touch->nodes;
    if (touch->memory.push == 0 ||
        !(traits[nodes[0]].is_of_rod || traits[nodes[touch->size - 1]].is_of_rod))
        return;
    const double thickness = touch->pair.range.thickness;
    const Vec3 normal = touch->memory.normal;
    const Mat3 stiffness =
        add_outer(diagonal(0), scale(thickness * touch->memory.push, normal), normal);
    for (int k = 0; k + 1 < touch->size; k++) {
        if (!(touch->weights[k] * touch->weights[k + 1] > 0))
            continue;
        double weights[4] = {0};
        weights[k + 1] = 1 / norm(points_between(points, points->trial, nodes[k], nodes[k + 1]));
        weights[k] = -weights[k + 1];
        add_link(pass, touch, weights, stiffness, basket);
    }
}

static void link_touch(const void *context, Index t, Basket *basket) {
    const Pass *pass = context;
    const Touch *touch = &pass->touches->items[t];
    Mat3 stiffness;
    if (!touch_stiffness(touch, pass->points->trial, &stiffness))
        return;
    // In statics nothing else resists a frictionless slide, and errors would let a body drift off.
    // This keeps a slide within about a triangle's width for each unit of slope.
    if (pass->contact->span.inertia == 0 && has_barrier(pass->contact))
        for (int axis = 0; axis < 3; axis++)
            stiffness.row[axis].at[axis] +=
                touch->memory.push / (10 * pass->points->traits[touch->nodes[0]].pad);
    add_link(pass, touch, touch->weights, stiffness, basket);
    link_tilts(pass, touch, basket);
    link_rod_tilts(pass, touch, basket);
}

void contact_add_hessian(void *self, const Point *point, double convexity, BlockMatrix *matrix) {
    (void)convexity;
    const Contact *contact = self;
    if (!contact->is_stepping || !contact->has_touches)
        return;
    const Points *points = contact_points(contact);
    points_set(points, point->u, points->trial);
    Scope *scratch = scope_open(contact->model->scope);
    const Harvest links =
        parallel_harvest(scratch, contact->model->team->threads, contact->now.count, sizeof(Link),
                         INT32_MAX, link_touch, &(Pass){&contact->now, points, contact});
    matrix_offer_links(matrix, links.items, links.count);
    scope_close(scratch);
}
