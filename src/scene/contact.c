// `obstacles` and `contact`.
#include "base/spelling.h"
#include "scene/complete.h"
#include "scene/sections.h"

// A normal goes with the inverse transpose: it is divided by the scale, then turned.
static Vec3 transform_normal(const Transform *transform, Vec3 normal) {
    for (int axis = 0; axis < 3; axis++)
        normal.at[axis] /= transform->scale.at[axis];
    normal = normalized(normal);
    return add(normal, turn_displacement(transform->axis, transform->radians, normal));
}

static SceneObstacle read_obstacle(Scope *scope, const Node *map) {
    const Node *plane = node_find(map, "plane");
    const Transform transform = read_transform(node_find(map, "transform"));
    const SceneObstacle obstacle = {
        .place = map->place,
        .name = read_name(scope, map),
        .point = transform_point(&transform, read_vector(node_find(plane, "point"))),
        .normal = transform_normal(&transform, read_direction(node_find(plane, "normal"))),
        .motion = read_motion(scope, node_find(map, "motion")),
    };
    if (!is_finite(obstacle.point) || !(norm(obstacle.normal) > 0.5))
        refuse(map, "the plane is not finite after its transform; use a milder scale");
    return obstacle;
}

void read_obstacles(Scope *scope, Scene *scene, const Node *root) {
    const Node *entries = node_find(root, "obstacles");
    scene->obstacle_count = node_count(entries);
    SceneObstacle *obstacles = NEW(scope, SceneObstacle, scene->obstacle_count);
    for (int i = 0; i < scene->obstacle_count; i++)
        obstacles[i] = read_obstacle(scope, node_at(entries, i));
    scene->obstacles = obstacles;
}

static ContactMethod read_method(const Scene *scene, const Node *root) {
    Node *contact = node_find(root, "contact");
    if (node_find(contact, "method"))
        return (ContactMethod)number_at(contact, "method");
    if (!contact && scene->obstacle_count == 0)
        return CONTACT_NONE;
    for (int i = 0; i < scene->stage_count; i++)
        if (!stage_is_explicit(&scene->stages[i]))
            refuse_unsupported(contact ? contact : node_find(root, "obstacles"),
                               "'barrier', the default contact method unless every stage is "
                               "explicit,",
                               "write contact: {method: penalty}");
    if (contact)
        complete_with(contact, "method", "penalty");
    return CONTACT_PENALTY;
}

static void check_collider(const Node *name, const Node *bodies, const Node *obstacles) {
    if (node_find(bodies, name->text) || node_find(obstacles, name->text))
        return;
    LIST(const char *) names = {0};
    for (int i = 0; i < node_count(bodies); i++)
        *APPEND(name->scope, names) = node_at(bodies, i)->key;
    for (int i = 0; i < node_count(obstacles); i++)
        *APPEND(name->scope, names) = node_at(obstacles, i)->key;
    refuse(name, "there is no body or obstacle '%s'; %s", excerpt(name->scope, name->text),
           suggest(name->scope, name->text, names.items, names.count));
}

// Only a body and an obstacle can touch, so a pair of two of a kind is apart already.
static bool *read_exclusions(Scope *scope, const Node *root) {
    const Node *bodies = node_find(root, "bodies"), *obstacles = node_find(root, "obstacles");
    const Node *pairs = node_find(node_find(root, "contact"), "exclude");
    const size_t row_length = (size_t)node_count(obstacles);
    bool *excluded = NEW(scope, bool, row_length *(size_t)node_count(bodies));
    for (int i = 0; i < node_count(pairs); i++)
        for (int side = 0; side < 2; side++) {
            const Node *name = node_at(node_at(pairs, i), side);
            check_collider(name, bodies, obstacles);
            const Node *body = node_find(bodies, name->text);
            const Node *obstacle = node_find(obstacles, node_at(name->parent, 1 - side)->text);
            if (body && obstacle)
                excluded[(size_t)body->index * row_length + (size_t)obstacle->index] = true;
        }
    return excluded;
}

void read_contact(Scope *scope, Scene *scene, const Node *root) {
    const Node *map = node_find(root, "contact");
    scene->contact = (SceneContact){
        .method = read_method(scene, root),
        .given = map != NULL,
        .stiffness = number_or_word(map, "stiffness", 0),
        .distance = number_at(map, "distance"),
        .excluded = read_exclusions(scope, root),
    };
}
