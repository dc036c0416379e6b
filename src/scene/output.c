// `output`.
#include "scene/sections.h"

#include <string.h>

static const Node *find_item(const Node *list, const char *word) {
    for (int i = 0; i < node_count(list); i++)
        if (strcmp(node_at(list, i)->text, word) == 0)
            return node_at(list, i);
    return NULL;
}

static SceneProbe read_probe(Scope *scope, const Scene *scene, const Node *map, int body) {
    const Node *stress = find_item(node_find(map, "fields"), "stress");
    if (stress && !material_has_stress(first_material(&scene->bodies[body])))
        refuse(stress,
               "only a solid or a kirchhoff-love shell has a stress, and '%s' is not one; remove "
               "the field",
               scene->bodies[body].name);
    return (SceneProbe){
        .place = map->place,
        .name = read_name(scope, map),
        .body = body,
        .at = read_vector(node_find(map, "at")),
        .stress = stress != NULL,
    };
}

bool scene_body_has_field(const SceneBody *body, Field field) {
    if (field == FIELD_STRESS || field == FIELD_CELL_STRESS || field == FIELD_VON_MISES)
        return material_has_stress(first_material(body));
    if (field == FIELD_STRAIN || field == FIELD_BENDING_MOMENT)
        return material_has_stress(first_material(body)) && body->type == BODY_SHELL;
    if (field == FIELD_PATCH || field == FIELD_GUIDE)
        return body->track.guide.given;
    return field < FIELD_MATERIAL_FRAME || body->type == BODY_ROD;
}

static void warn_of_absent_fields(const Scene *scene, const Node *fields) {
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const Node *named = find_item(fields, field_names[field]);
        bool exists = false;
        for (int b = 0; b < scene->body_count; b++)
            exists |= scene_body_has_field(&scene->bodies[b], field);
        if (named && !exists)
            warn_about(named, scope_format(named->scope,
                                           "has no effect, because no body's model gives `%s`",
                                           field_names[field]));
    }
}

void read_output(Scope *scope, Scene *scene, const Node *root) {
    const Node *map = node_find(root, "output"), *bodies = node_find(root, "bodies");
    SceneOutput *output = &scene->output;
    output->every = number_or_word(map, "every", -1);
    output->history_every = (int)number_or_word(map, "history_every", 0);
    const double end = last_stage(scene)->end;
    if (output->every > 0 && round(end / output->every) > LIMIT_FRAMES)
        refuse(node_find(map, "every"),
               "%.7g frames are past the limit of %d; leave more time between them",
               end / output->every, LIMIT_FRAMES);

    const Node *fields = node_find(map, "fields");
    for (int field = 0; field < FIELD_COUNT; field++)
        output->fields[field] = fields->is_word || find_item(fields, field_names[field]);
    warn_of_absent_fields(scene, fields);

    const Node *entries = node_find(map, "probes");
    output->probe_count = node_count(entries);
    SceneProbe *probes = NEW(scope, SceneProbe, output->probe_count);
    for (int i = 0; i < output->probe_count; i++) {
        Node *entry = node_at(entries, i);
        probes[i] = read_probe(scope, scene, entry, read_body_index(entry, bodies));
    }
    output->probes = probes;
}
