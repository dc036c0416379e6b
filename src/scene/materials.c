// A body's `material` and `regions`.
#include "scene/sections.h"
#include "scene/validate.h"

static void read_parameters(const Node *map, Material *material) {
    const Node *group = NULL, *given = NULL;
    for (int i = 0, item = 0; material->model->parameters[i].name; i++) {
        const Parameter *parameter = &material->model->parameters[i];
        item = parameter->form == NEXT_IN_LIST ? item + 1 : 0;
        if (item == 0)
            given = node_find(parameter->in_group ? group : map, parameter->name);
        if (parameter->form == GROUP)
            group = given;
        const Node *value = given && given->kind == NODE_LIST ? node_at(given, item) : given;
        material->parameters[i] = !value ? parameter->fallback : value == group ? 1 : value->number;
        if (value && value->expression && expression_variables(value->expression)) {
            material->field = value->expression;
            material->varying = i;
            material->parameters[i] = NAN;
        }
    }
}

static const Prony *read_prony(Scope *scope, const Node *list) {
    Prony *prony = NEW(scope, Prony, 1);
    double sum = 0;
    for (; prony->count < node_count(list); prony->count++) {
        sum += prony->shares[prony->count] = number_at(node_at(list, prony->count), "g");
        prony->times[prony->count] = number_at(node_at(list, prony->count), "tau");
    }
    if (sum > 1 + 1e-12)
        refuse(list,
               "the shares g add up to %.15g, and no more than all of the stiffness can relax; "
               "give each over the instantaneous modulus, so that they add up to at most 1",
               sum);
    return prony->count > 0 ? prony : NULL;
}

// A model's own key of the same name comes first.
static void read_solid_keys(Scope *scope, const Node *map, Material *material) {
    static const char *const names[] = {"viscosity", "prony", "surface_tension"};
    if (material->model->type == BODY_SOLID) {
        material->viscosity = number_at(map, "viscosity");
        material->surface_tension = number_at(map, "surface_tension");
        material->prony = read_prony(scope, node_find(map, "prony"));
        return;
    }
    for (int n = 0; n < COUNT_OF(names); n++)
        if (node_find(map, names[n]) &&
            find_key(map->type, names[n])->type == find_key(&material_type, names[n])->type)
            refuse(node_find(map, names[n]), "a `%s` material cannot have `%s`; remove it",
                   material->model->name, names[n]);
}

static Material read_material(Scope *scope, const Node *map, const Node *type) {
    Material material = {.model = model_of(map)};
    if (material.model->type != (BodyType)type->number)
        refuse(node_find(map, "model"),
               "'%s' is a model for a %s, not a %s; change the model or the body's type",
               material.model->name, body_type_names[material.model->type], type->text);
    read_parameters(map, &material);
    read_solid_keys(scope, map, &material);
    const char *objection =
        material.model->objection ? material.model->objection(material.parameters) : NULL;
    if (objection)
        refuse(map, "%s", objection);
    return material;
}

// No model knows how to bend across its border with another.
static void refuse_mixed_shell(const SceneBody *body, const Node *entries) {
    const MaterialModel *first = first_material(body)->model;
    for (int i = 0; i < body->region_count; i++)
        if (body->regions[i].material.model != first)
            refuse(node_find(node_at(entries, i), "model"),
                   "'%s' cannot join '%s' in one shell; give all its regions one model",
                   body->regions[i].material.model->name, first->name);
}

void read_materials(Scope *scope, SceneBody *body, const Node *map) {
    const Node *material = node_find(map, "material"), *entries = node_find(map, "regions");
    const Node *type = node_find(map, "type");
    body->region_count = node_count(entries);
    if (entries && body->type == BODY_RIGID)
        refuse(entries, "a rigid body has one density; give it as `material: {density: ...}`");
    if (material)
        body->material = read_material(scope, material, type);
    else if (body->region_count == 0)
        refuse(map, "'material' is missing; add it, or 'regions' that cover every cell");
    SceneRegion *regions = NEW(scope, SceneRegion, body->region_count);
    for (int i = 0; i < body->region_count; i++) {
        const Node *entry = node_at(entries, i);
        regions[i] =
            (SceneRegion){entry->place, read_name(scope, entry), read_material(scope, entry, type)};
    }
    body->regions = regions;
    if (body->type == BODY_SHELL)
        refuse_mixed_shell(body, entries);
}
