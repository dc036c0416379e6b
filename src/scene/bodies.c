// `bodies`.
#include "scene/sections.h"
#include "scene/validate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *absolute_path(Scope *scope, const char *path) {
    if (*path == '/')
        return path;
    char *folder = getcwd(NULL, 0);
    if (!folder)
        fail_system(scope, "cannot find the working directory: %s", strerror(errno));
    scope_defer(scope, free, folder);
    return scope_format(scope, "%s/%s", folder, path);
}

// Gives the path from the working directory, and leaves the absolute one in the tree.
static const char *read_path(Scope *scope, const char *scene_path, Node *node) {
    const char *slash = strrchr(scene_path, '/');
    const bool from_scene = slash && *node->text != '/' && !is_from_override(node);
    const int folder_length = from_scene ? (int)(slash + 1 - scene_path) : 0;
    const char *path = scope_format(scope, "%.*s%s", folder_length, scene_path, node->text);
    node->text = absolute_path(node->scope, path);
    return path;
}

static MeshSource read_lattice(const Node *map, MeshKind kind) {
    const Node *min = node_find(map, "min"), *max = node_find(map, "max");
    const Node *cells = node_find(map, "cells");
    MeshSource source = {map->place, kind, .min = read_vector(min), .max = read_vector(max)};
    for (int axis = 0; axis < node_count(cells); axis++) {
        if (source.max.at[axis] <= source.min.at[axis])
            refuse(is_from_override(min) ? min : max,
                   "max (%.15g) is not above min (%.15g) in %c; give the shape a size",
                   source.max.at[axis], source.min.at[axis], 'x' + axis);
        source.cells[axis] = (int)node_at(cells, axis)->number;
    }
    return source;
}

static MeshSource read_shape(Scope *scope, const char *scene_path, Node *mesh) {
    const Node *box = node_find(mesh, "box"), *grid = node_find(mesh, "grid");
    if (box || grid)
        return box ? read_lattice(box, MESH_BOX) : read_lattice(grid, MESH_GRID);
    Node *file = mesh->kind == NODE_SCALAR ? mesh : node_find(mesh, "file");
    return (MeshSource){file->place, MESH_FILE, .path = read_path(scope, scene_path, file),
                        .group = read_text(scope, node_find(mesh, "group"))};
}

static MeshSource read_mesh(Scope *scope, const char *scene_path, const Node *body) {
    MeshSource source = read_shape(scope, scene_path, node_find(body, "mesh"));
    source.order = (int)number_at(body, "order");
    const Node *refine = node_find(body, "refine");
    source.refine = (int)number_at(body, "refine");
    source.refine_place = refine ? refine->place : source.place;
    source.transform = read_transform(node_find(body, "transform"));
    const Node *list = node_find(body, "copies");
    source.copy_count = node_count(list);
    Transform *copies = NEW(scope, Transform, source.copy_count);
    for (int i = 0; i < source.copy_count; i++)
        copies[i] = read_transform(node_at(list, i));
    source.copies = copies;
    return source;
}

static Material read_material(const Node *map, const Node *type) {
    Material material = {.model = model_of(map)};
    if (material.model->type != (BodyType)type->number)
        refuse(node_find(map, "model"),
               "'%s' is a model for a %s, not a %s; change the model or the body's type",
               material.model->name, type->type->words[material.model->type], type->text);
    for (int i = 0; material.model->parameters[i].name; i++) {
        const Parameter *parameter = &material.model->parameters[i];
        const Node *value = node_find(map, parameter->name);
        material.parameters[i] = value ? value->number : parameter->fallback;
    }
    return material;
}

static void read_materials(Scope *scope, SceneBody *body, const Node *map) {
    const Node *material = node_find(map, "material"), *entries = node_find(map, "regions");
    const Node *type = node_find(map, "type");
    body->region_count = node_count(entries);
    if (material)
        body->material = read_material(material, type);
    else if (body->region_count == 0)
        refuse(map, "'material' is missing; add it, or 'regions' that cover every cell");
    SceneRegion *regions = NEW(scope, SceneRegion, body->region_count);
    for (int i = 0; i < body->region_count; i++) {
        const Node *entry = node_at(entries, i);
        regions[i] =
            (SceneRegion){entry->place, read_name(scope, entry), read_material(entry, type)};
    }
    body->regions = regions;
}

static SceneInitial read_initial(Scope *scope, const Node *body) {
    const Node *map = node_find(body, "initial");
    return (SceneInitial){
        .place = map ? map->place : body->place,
        .displacement = read_vector_expression(scope, node_find(map, "displacement")),
        .velocity = read_vector_expression(scope, node_find(map, "velocity")),
        .angular_velocity = read_vector(node_find(map, "angular_velocity")),
        .jitter = number_at(map, "jitter"),
        .seed = (int)number_at(map, "seed"),
    };
}

static void check_starts_still(const SceneInitial *initial, const Node *map) {
    const bool moves = (vector_variables(&initial->velocity) & USES_POSITION) ||
                       norm(vector_value(&initial->velocity, vec3(0, 0, 0), 0)) != 0;
    if (moves || norm(initial->angular_velocity) != 0)
        refuse(node_find(map, moves ? "velocity" : "angular_velocity"),
               "the first stage is static, so this velocity would be lost; remove it, or start "
               "with another integrator");
}

void read_bodies(Scope *scope, Scene *scene, const Node *root) {
    const Node *entries = node_find(root, "bodies");
    scene->body_count = node_count(entries);
    if (scene->body_count == 0)
        refuse(entries, "there is no body; add one, indented under 'bodies'");
    SceneBody *bodies = NEW(scope, SceneBody, scene->body_count);
    scene->bodies = bodies;
    for (int i = 0; i < scene->body_count; i++) {
        const Node *map = node_at(entries, i), *damping = node_find(map, "damping");
        bodies[i] = (SceneBody){
            .place = map->place,
            .name = read_name(scope, map),
            .type = (BodyType)number_at(map, "type"),
            .mesh = read_mesh(scope, scene->path, map),
            .initial = read_initial(scope, map),
            .mass_damping = number_at(damping, "mass"),
            .stiffness_damping = number_at(damping, "stiffness"),
        };
        read_materials(scope, &bodies[i], map);
        if (scene->stages[0].integrator == STATIC)
            check_starts_still(&bodies[i].initial, node_find(map, "initial"));
    }
}
