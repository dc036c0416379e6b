// `loads`.
#include "scene/sections.h"

static void check_load(const Node *value, LoadKind kind, const SceneBody *body) {
    if (kind == LOAD_MOMENT && body->type != BODY_ROD && body->type != BODY_RIGID)
        refuse(value,
               "a moment acts on a rod or a rigid body; on '%s', apply a `traction` or two "
               "opposite forces",
               body->name);
    if (kind != LOAD_MOMENT && kind != LOAD_FORCE && body->type == BODY_ROD)
        refuse(value, "a rod has no surface for '%s' to act on; apply a `force`", value->key);
}

static SceneLoad read_load(Scope *scope, const Scene *scene, const Node *map, int body) {
    static const char *const keys[] = {[LOAD_FORCE] = "force",
                                       [LOAD_TRACTION] = "traction",
                                       [LOAD_PRESSURE] = "pressure",
                                       [LOAD_WIND] = "wind",
                                       [LOAD_MOMENT] = "moment"};
    LoadKind kind = LOAD_FORCE;
    while (kind < LOAD_MOMENT && !node_find(map, keys[kind]))
        kind++;
    const Node *value = node_find(map, keys[kind]), *wind = node_find(map, "wind");
    const Node *vector = wind ? node_find(wind, "velocity") : kind == LOAD_PRESSURE ? NULL : value;
    check_load(value, kind, &scene->bodies[body]);
    return (SceneLoad){
        .place = map->place,
        .name = read_name(scope, map),
        .body = body,
        .where = read_selection(scope, map),
        .kind = kind,
        .vector = read_vector_expression(scope, vector),
        .pressure = read_expression(scope, node_find(map, "pressure")),
        .drag = number_at(wind, "drag"),
    };
}

void read_loads(Scope *scope, Scene *scene, const Node *root) {
    const Node *entries = node_find(root, "loads"), *bodies = node_find(root, "bodies");
    scene->load_count = node_count(entries);
    SceneLoad *loads = NEW(scope, SceneLoad, scene->load_count);
    for (int i = 0; i < scene->load_count; i++) {
        Node *map = node_at(entries, i);
        loads[i] = read_load(scope, scene, map, read_body_index(map, bodies));
    }
    scene->loads = loads;
}
