// `contact`, and which colliders meet how.
#include "base/buckets.h"
#include "scene/complete.h"
#include "scene/sections.h"

#include <stdlib.h>

static const char *default_method(const Scene *scene, bool given) {
    const bool lone_solid = scene->body_count == 1 && !scene_has(scene, BODY_SHELL) &&
                            !scene_has(scene, BODY_ROD) && scene->bodies[0].mesh.copy_count <= 1;
    if (lone_solid && scene->obstacle_count == 0 && !given)
        return "none";
    return first_explicit_stage(scene) ? "penalty" : "barrier";
}

static void check_barrier(const Scene *scene, const Node *map) {
    const Node *stiffness = node_find(map, "stiffness"), *distance = node_find(map, "distance");
    const SceneStage *explicit = first_explicit_stage(scene);
    if (explicit)
        refuse(node_find(map, "method"),
               "'barrier' cannot work in an explicit stage (%s); write method: penalty, or "
               "use an implicit integrator",
               explicit->integrator == NEWMARK ? "beta: 0" : "integrator: rk");
    if (!stiffness->is_word)
        refuse(stiffness, "a barrier has no 'stiffness' to tune; remove it, or write method: "
                          "penalty");
    if (!distance->is_word && distance->number == 0)
        refuse(distance, "a barrier needs a 'distance' above 0 to act in; remove it, or write "
                         "method: penalty");
}

static bool is_rough(Friction friction) {
    return friction.sticking > 0 || friction.sliding > 0;
}

static bool has_friction(const Scene *scene) {
    bool any = is_rough(scene->contact.friction);
    for (int b = 0; b < scene->body_count; b++)
        any |= is_rough(scene->bodies[b].friction);
    for (int o = 0; o < scene->obstacle_count; o++)
        any |= is_rough(scene->obstacles[o].friction);
    return any && scene->contact.method != CONTACT_NONE;
}

// A lone solve takes friction from the last step's push, which is wrong if that swings to and fro.
static void check_friction_in_one_solve(const Scene *scene, const Node *newton_steps) {
    if (scene->solver.newton_steps != 1 || !has_friction(scene))
        return;
    for (int s = 0; s < scene->stage_count; s++)
        if (stage_may_ring(&scene->stages[s]))
            refuse(newton_steps,
                   "one solve gets `friction` wrong with %s; use backward-euler or the default "
                   "integrator, or leave out newton_steps",
                   scene->stages[s].integrator == NEWMARK ? "newmark" : "rho_inf above 0");
}

static int64_t pair_key(int a, int b) {
    return a < b ? (int64_t)a << 32 | b : (int64_t)b << 32 | a;
}

static const int64_t *read_exclusions(Scope *scope, const Node *pairs, const Node *root) {
    int64_t *keys = NEW(scope, int64_t, node_count(pairs));
    for (int i = 0; i < node_count(pairs); i++) {
        const int first = read_collider(node_at(node_at(pairs, i), 0), root);
        keys[i] = pair_key(first, read_collider(node_at(node_at(pairs, i), 1), root));
    }
    qsort(keys, (size_t)node_count(pairs), sizeof *keys, compare_ids);
    return keys;
}

void read_contact(Scope *scope, Scene *scene, Node *root) {
    const bool given = node_find(root, "contact") != NULL;
    Node *map = given ? node_find(root, "contact") : complete_with_map(scope, root, "contact");
    if (!node_find(map, "method"))
        complete_with(map, "method", default_method(scene, given));
    const Node *pairs = node_find(map, "exclude");
    scene->contact = (SceneContact){
        .method = (ContactMethod)number_at(map, "method"),
        .given = given,
        .self = number_at(map, "self") != 0,
        .stiffness = number_or_word(map, "stiffness", 0),
        .distance = number_or_word(map, "distance", 0),
        .friction = read_friction(map),
        .exclusion_count = node_count(pairs),
        .exclusions = read_exclusions(scope, pairs, root),
    };
    if (scene->contact.method == CONTACT_BARRIER)
        check_barrier(scene, map);
    check_friction_in_one_solve(scene, node_find(node_find(root, "solver"), "newton_steps"));
}

bool scene_joins(const Scene *scene, int a, int b) {
    const SceneContact *contact = &scene->contact;
    if (contact->method == CONTACT_NONE || (a == b && !contact->self) ||
        (a >= scene->body_count && b >= scene->body_count))
        return false;
    const int64_t key = pair_key(a, b);
    return !bsearch(&key, contact->exclusions, (size_t)contact->exclusion_count, sizeof key,
                    compare_ids);
}

static Friction own_friction(const Scene *scene, int collider) {
    return collider < scene->body_count ? scene->bodies[collider].friction
                                        : scene->obstacles[collider - scene->body_count].friction;
}

Friction scene_friction(const Scene *scene, int a, int b) {
    const Friction first = own_friction(scene, a), second = own_friction(scene, b);
    if (first.given && second.given)
        return (Friction){true, sqrt(first.sticking * second.sticking),
                          sqrt(first.sliding * second.sliding)};
    return first.given ? first : (second.given ? second : scene->contact.friction);
}
