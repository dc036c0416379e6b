#include "contact/search/attachments.h"

#include "geometry/closest.h"
#include "geometry/rays.h"
#include "model/constraints/constraints.h"

typedef struct {
    const Triangles *surface;
    Vec3 point;
    double distance;
} Approach;

static void approach_triangle(void *context, Index t) {
    Approach *approach = context;
    Vec3 corners[4] = {approach->point};
    for (int k = 0; k < 3; k++)
        corners[1 + k] = approach->surface->points[approach->surface->corners[3 * t + k]];
    approach->distance =
        fmin(approach->distance, closest_points((Pairing){1, 4}, corners).distance);
}

// A point in its matter is near. `rays` is NULL unless it is closed.
static bool is_near(const Obstacle *obstacle, const BoxTree *tree, const Rays *rays, Vec3 point,
                    double leeway) {
    Approach approach = {&obstacle->surface, point, INFINITY};
    for (int wall = 0; wall < obstacle->wall_count; wall++)
        approach.distance =
            fmin(approach.distance, obstacle_clearance(obstacle, wall, point).distance);
    if (obstacle->wall_count > 0)
        return approach.distance <= leeway;
    const MovingBox box = box_about(point, leeway);
    tree_visit(tree, &box, 0, approach_triangle, &approach);
    return approach.distance <= leeway ||
           (rays && rays_winding(rays, point) > -obstacle->scene->inside);
}

static void check_attachment(const Model *model, const Obstacle *obstacle, int c) {
    Scope *scratch = scope_open(model->scope);
    const SceneConstraint *given = &model->scene->constraints[c];
    const SceneBody *body = &model->scene->bodies[given->body];
    const BoxTree *tree = tree_of_triangles(scratch, &obstacle->surface);
    const Rays *rays = obstacle->is_closed ? rays_create(scratch, &obstacle->surface) : NULL;
    const Stance stance = obstacle_stance(obstacle, 0);
    const double leeway = attachment_leeway(&model->bodies[given->body]);
    const Patch *selected = &model->constraints->selected[c];
    for (Index k = 0; k < selected->count; k++) {
        const Vec3 rest = model->rest[selected->nodes[k]];
        const Vec3 start = add(rest, vector_value(&body->initial.displacement, rest, 0));
        if (!is_near(obstacle, tree, rays, stance_origin(&stance, start), leeway)) {
            complain_of_distance(model, given, selected->nodes[k], leeway);
            break;
        }
    }
    scope_close(scratch);
}

void attachments_check(const Model *model, const Obstacle *obstacles) {
    const Scene *scene = model->scene;
    for (int c = 0; c < scene->constraint_count; c++)
        if (scene->constraints[c].target >= scene->body_count)
            check_attachment(model, &obstacles[scene->constraints[c].target - scene->body_count],
                             c);
    team_agree(model->team, model->scope);
}

typedef struct {
    Roll roll;
    Vec3 center;
    double radius;
    bool has_one;
} Neighbourhood;

static void look_at_vertex(void *context, Index place) {
    Neighbourhood *near = context;
    near->has_one |= norm(sub(near->roll.items[place].position, near->center)) <= near->radius;
}

// One that has no room for another mark keeps off that collider, as any vertex does.
static void add_mark(Trait *trait, int collider, bool is_leaving) {
    int a = 0;
    while (a < trait->attachment_count && trait->attachments[a] != collider)
        a++;
    if (a == MOST_ATTACHMENTS)
        return;
    trait->is_leaving[a] = is_leaving || (a < trait->attachment_count && trait->is_leaving[a]);
    trait->attachments[a] = collider;
    trait->attachment_count += a == trait->attachment_count;
}

// The marks reach twice as far as the forces between the two would.
static void mark_near(const Surface *surface, int c) {
    const Model *model = surface->model;
    const SceneConstraint *given = &model->scene->constraints[c];
    const Body *body = &model->bodies[given->body];
    const double reach = ties_to_body(model->scene, given) ? model->bodies[given->target].reach : 0;
    Scope *scratch = scope_open(model->scope);
    const Roll roll = roll_call(scratch, model, &model->constraints->selected[c]);
    const BoxTree *tree = roll_tree(scratch, roll, 0);
    for (Index node = body->first_node; node < body->end_node; node++) {
        Trait *trait = &surface->traits[node];
        Neighbourhood near = {roll, model->rest[node],
                              2 * (trait->reach + reach + trait->distance)};
        const MovingBox box = box_about(near.center, near.radius);
        tree_visit_until(tree, &box, look_at_vertex, &near, &near.has_one);
        if (near.has_one)
            add_mark(trait, given->target, surface->bonds[c] == BOND_LEAVING);
    }
    scope_close(scratch);
}

// Along the directions that it leaves free, contact must keep the vertices out.
static bool excuses_contact(const Scene *scene, const SceneConstraint *given) {
    return given->target != UNATTACHED &&
           (ties_to_body(scene, given) || given->direction_count == 3);
}

void attachments_mark(const Surface *surface) {
    const Scene *scene = surface->model->scene;
    for (Index node = 0; node < surface->model->layout->owned; node++)
        surface->traits[node].attachment_count = 0;
    for (int c = 0; c < scene->constraint_count; c++)
        if (excuses_contact(scene, &scene->constraints[c]) && surface->bonds[c] != BOND_PARTED)
            mark_near(surface, c);
}

static bool has_mark(const Trait *traits, const Index *corners, int count, int collider) {
    for (int k = 0; k < count; k++)
        if (is_attached_to(&traits[corners[k]], collider))
            return true;
    return false;
}

bool are_attached(const Trait *traits, const Index *one, int one_count, const Index *other,
                  int other_count) {
    for (const Index *corner = one; corner < one + one_count; corner++)
        for (int a = 0; a < traits[*corner].attachment_count; a++) {
            const int target = traits[*corner].attachments[a];
            if (target == traits[*other].collider || has_mark(traits, other, other_count, target))
                return true;
        }
    return has_mark(traits, other, other_count, traits[*one].collider);
}

bool is_leaving(const Trait *traits, const Index *corners, int count, int collider) {
    for (const Index *corner = corners; corner < corners + count; corner++)
        for (int a = 0; a < traits[*corner].attachment_count; a++)
            if (traits[*corner].attachments[a] == collider && traits[*corner].is_leaving[a])
                return true;
    return false;
}
