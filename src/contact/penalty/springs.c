#include "contact/penalty/springs.h"

// A vertex is taken to touch no more of the obstacles' faces at once than in a corner.
enum { FACES_AT_ONCE = 3 };

static double own_stiffness(const Scene *scene, const Trait *trait) {
    return scene->contact.stiffness > 0 ? scene->contact.stiffness : trait->stiffness;
}

double spring_on_obstacle(const Points *points, Index node) {
    return own_stiffness(points->surface->model->scene, &points->traits[node]);
}

// The softer side decides, and the vertices of a finer mesh share what one corner can bear. Each
// side's vertices press on the other's triangles, so each has half. Compliances are interpolated,
// so that the spring does not jump as it slides.
double spring_on_triangle(const Points *points, const Index *corners, const double *weights) {
    if (corners[1] < 0 || points->surface->model->scene->contact.stiffness > 0)
        return spring_on_obstacle(points, corners[0]);
    const Trait *vertex = &points->traits[corners[0]];
    double compliance = 0;
    for (int k = 1; k < 4; k++) {
        const Trait *corner = &points->traits[corners[k]];
        const double share = corner->area > vertex->area ? vertex->area / corner->area : 1;
        const double borne = share * corner->stiffness;
        compliance -= weights[k] / (borne < vertex->stiffness ? borne : vertex->stiffness);
    }
    return 0.5 / compliance;
}

// A vertex is part of two segments, and each is in range of about 2 + 2 thickness/length edges of
// one neighbour. Together they are as stiff as the softest corner.
double spring_on_edge(const Points *points, const Candidate *candidate) {
    const Scene *scene = points->surface->model->scene;
    const Trait *traits = points->traits;
    const Index *corners = candidate->corners;
    double softest = INFINITY, shortest = INFINITY;
    for (int k = 0; k < 4; k++) {
        softest = fmin(softest, own_stiffness(scene, &traits[corners[k]]));
        shortest = fmin(shortest, norm(sub(traits[corners[k]].rest, traits[corners[k ^ 1]].rest)));
    }
    return softest / (8 * (1 + range_extent(candidate->range, 1) / shortest));
}

struct SpringBound {
    Mat3 obstacles; // times the vertex's own stiffness
    // Of the bodies that it may touch: the most stiffness, and the most vertices, to an area.
    double firmness, fineness;
    int sides;
    bool meets_rods; // or is one that meets any body
};

// Without friction a flat face that does not turn is stiff along its normal only.
static Mat3 bound_obstacles(const Surface *surface, int body) {
    const Scene *scene = surface->model->scene;
    Mat3 bound = diagonal(0);
    int faces = 0;
    for (int o = 0; o < scene->obstacle_count; o++) {
        const SceneObstacle *given = &scene->obstacles[o];
        const int collider = obstacle_collider(scene, o);
        if (!scene_joins(scene, body, collider))
            continue;
        const Friction friction = scene_friction(scene, body, collider);
        const bool is_smooth = friction.sticking == 0 && friction.sliding == 0;
        const bool has_corners =
            given->kind == OBSTACLE_MESH || (given->kind == OBSTACLE_BOX && given->inside);
        if (given->kind == OBSTACLE_PLANE && is_smooth && !motion_turns(&given->motion))
            bound = add_outer(bound, given->normal, given->normal);
        else
            faces += has_corners && !(is_smooth && given->kind == OBSTACLE_BOX) ? FACES_AT_ONCE : 1;
    }
    for (int axis = 0; axis < 3; axis++)
        bound.row[axis].at[axis] += faces < FACES_AT_ONCE ? faces : FACES_AT_ONCE;
    return bound;
}

const SpringBound *spring_bounds(const Surface *surface) {
    const Model *model = surface->model;
    const int count = model->scene->body_count;
    Scope *scratch = scope_open(model->scope);
    double *firmness = NEW(scratch, double, 2 * (size_t)count), *fineness = firmness + count;
    for (Index v = 0; v < surface->own[POINTS].count; v++) {
        const Trait *trait = &surface->traits[surface->own[POINTS].corners[v]];
        firmness[trait->collider] = fmax(firmness[trait->collider], trait->stiffness / trait->area);
        fineness[trait->collider] = fmax(fineness[trait->collider], 1 / trait->area);
    }
    team_max(model->team, firmness, 2 * count);
    SpringBound *bounds = NEW(model->scope, SpringBound, count);
    for (int b = 0; b < count; b++) {
        bounds[b] = (SpringBound){bound_obstacles(surface, b),
                                  .sides = body_has_inside(&model->bodies[b]) ? 1 : 2};
        for (int other = 0; other < count; other++)
            if (scene_joins(model->scene, b, other) && surface->bodies_meet) {
                bounds[b].firmness = fmax(bounds[b].firmness, firmness[other]);
                bounds[b].fineness = fmax(bounds[b].fineness, fineness[other]);
                bounds[b].meets_rods |= model->bodies[b].strands || model->bodies[other].strands;
            }
    }
    scope_close(scratch);
    return bounds;
}

// A spring between two moving sides is no stiffer than one twice as stiff from each to the ground.
// On each side of its surface a vertex has its own, and bears those that press on its area.
static double bound_bodies(const Scene *scene, const SpringBound *bound, const Trait *trait) {
    if (bound->fineness == 0)
        return 0;
    const double given = scene->contact.stiffness;
    const double springs = given > 0 ? given * (1 + fmax(trait->area * bound->fineness, 1))
                                     : fmin(trait->stiffness, trait->area * bound->firmness);
    return 2 * bound->sides *
           (bound->meets_rods ? fmax(springs, own_stiffness(scene, trait)) : springs);
}

void springs_add_stiffest(const Surface *surface, const SpringBound *bounds, const Vec3 *x,
                          Vec3 *product) {
    const Scene *scene = surface->model->scene;
    for (Index v = 0; v < surface->own[POINTS].count; v++) {
        const Index node = surface->own[POINTS].corners[v];
        const Trait *trait = &surface->traits[node];
        const SpringBound *bound = &bounds[trait->collider];
        product[node] =
            add_scaled(add_scaled(product[node], bound_bodies(scene, bound, trait), x[node]),
                       own_stiffness(scene, trait), apply(bound->obstacles, x[node]));
    }
}
