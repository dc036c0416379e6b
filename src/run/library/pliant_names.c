// The public interface: the names of things, and things by their names.
#include "base/spelling.h"
#include "run/library/handle.h"

#include <string.h>

static const Scene *scene_with(const Pliant *pliant, int index) {
    const Scene *scene = pliant->simulation ? pliant->simulation->scene : NULL;
    return scene && index >= 0 && index < scene->body_count + scene->obstacle_count ? scene : NULL;
}

const char *pliant_body_name(const Pliant *pliant, int index) {
    const Scene *scene = scene_with(pliant, index);
    return scene ? collider_name(scene, index) : NULL;
}

const char *pliant_body_kind(const Pliant *pliant, int index) {
    const Scene *scene = scene_with(pliant, index);
    if (!scene)
        return NULL;
    return index < scene->body_count
               ? body_type_names[scene->bodies[index].type]
               : obstacle_kind_names[scene->obstacles[index - scene->body_count].kind];
}

int find_name(Scope *scope, const char *name, const char *const *known, int count,
              const char *absence) {
    for (int k = 0; name && k < count; k++)
        if (!strcmp(name, known[k]))
            return k;
    fail_input(scope, (Place){0}, "%s '%s'; %s", absence, excerpt(scope, name ? name : ""),
               suggest(scope, name ? name : "", known, count));
}

int find_body(Scope *scope, const Scene *scene, const char *name, bool or_obstacle) {
    const int count = scene->body_count + (or_obstacle ? scene->obstacle_count : 0);
    const char **names = NEW(scope, const char *, count);
    for (int k = 0; k < count; k++)
        names[k] = collider_name(scene, k);
    return find_name(scope, name, names, count,
                     or_obstacle ? "the scene has no body or obstacle" : "the scene has no body");
}
