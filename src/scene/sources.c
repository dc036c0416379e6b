#include "scene/sources.h"

#include "scene/values.h"
#include "scene/yaml_events.h"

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

const char *read_path(Scope *scope, const char *scene_path, Node *node) {
    const char *slash = strrchr(scene_path, '/');
    const bool from_scene = slash && *node->text != '/' && !is_from_override(node);
    const int folder_length = from_scene ? (int)(slash + 1 - scene_path) : 0;
    const char *path = scope_format(scope, "%.*s%s", folder_length, scene_path, node->text);
    node->text = absolute_path(node->scope, path);
    if (first_foreign_byte(node->scope, node->text, strlen(node->text)))
        refuse(node, "a run could not store the path %s, which is not UTF-8; rename that folder",
               node->text);
    return path;
}

static MeshSource read_lattice(const Node *map, MeshKind kind) {
    const Bounds bounds = read_bounds(map);
    const Node *cells = node_find(map, "cells");
    MeshSource source = {map->place, kind, .min = bounds.min, .max = bounds.max};
    for (int axis = 0; axis < node_count(cells); axis++)
        source.cells[axis] = (int)node_at(cells, axis)->number;
    return source;
}

static MeshSource read_surface(Scope *scope, const Node *map) {
    MeshSource source = {map->place, MESH_SURFACE, .max = vec3(1, 1, 0),
                         .mapping.points = read_vector_expression(scope, node_find(map, "points"))};
    for (int axis = 0; axis < 2; axis++) {
        source.cells[axis] = (int)node_at(node_find(map, "cells"), axis)->number;
        source.mapping.closed[axis] = node_at(node_find(map, "closed"), axis)->number != 0;
    }
    return source;
}

static MeshSource read_curve(Scope *scope, const Node *map) {
    return (MeshSource){map->place, MESH_CURVE, .cells = {(int)number_at(map, "segments")},
                        .mapping = {read_vector_expression(scope, node_find(map, "points")),
                                    {number_at(map, "closed") != 0}}};
}

MeshSource read_source(Scope *scope, const char *scene_path, Node *mesh) {
    const Node *box = node_find(mesh, "box"), *grid = node_find(mesh, "grid");
    if (box || grid)
        return box ? read_lattice(box, MESH_BOX) : read_lattice(grid, MESH_GRID);
    if (node_find(mesh, "surface"))
        return read_surface(scope, node_find(mesh, "surface"));
    if (node_find(mesh, "curve"))
        return read_curve(scope, node_find(mesh, "curve"));
    Node *file = mesh->kind == NODE_SCALAR ? mesh : node_find(mesh, "file");
    file = file ? file : node_find(mesh, "fill");
    return (MeshSource){file->place, MESH_FILE, .path = read_path(scope, scene_path, file),
                        .group = read_text(scope, node_find(mesh, "group"))};
}

static int count_stars(const char *path) {
    const char *slash = strrchr(path, '/');
    int count = 0;
    for (const char *c = slash ? slash : path; *c; c++)
        count += *c == '*';
    return count;
}

void check_sequence(const Node *file, const char *path, const Node *fps) {
    const int stars = path ? count_stars(path) : 0;
    if (!fps && stars > 0)
        refuse(file, "a '*' stands for a sequence of files, which needs 'fps'; add it");
    if (fps && stars != 1)
        refuse(fps, "a sequence needs one '*' in the file's name, where the number stands, as in "
                    "'walk/*.obj'; add it, or remove 'fps'");
}

SceneGuide read_guide(Scope *scope, const char *scene_path, const Node *map) {
    static const char *const of_films[] = {"body", "fps", "start", "transform"};
    Node *guide = node_find(map, "guide");
    if (!guide)
        return (SceneGuide){0};
    if (guide->kind != NODE_SCALAR) {
        for (int k = 0; k < COUNT_OF(of_films); k++)
            if (node_find(map, of_films[k]))
                refuse(node_find(map, of_films[k]),
                       "'%s' means nothing for a guide that is a displacement; remove it",
                       of_films[k]);
        return (SceneGuide){true, {guide->place}, read_vector_expression(scope, guide)};
    }
    const FilmSource film = {guide->place,
                             read_path(scope, scene_path, guide),
                             read_text(scope, node_find(map, "body")),
                             number_at(map, "fps"),
                             number_at(map, "start"),
                             read_transform(node_find(map, "transform"))};
    check_sequence(guide, film.path, node_find(map, "fps"));
    if (film.body && film.fps > 0)
        refuse(node_find(map, "body"), "only a run has bodies to choose from; remove it");
    return (SceneGuide){true, film};
}
