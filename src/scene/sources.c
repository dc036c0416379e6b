#include "scene/sources.h"

#include "scene/values.h"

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
    return (MeshSource){file->place, MESH_FILE, .path = read_path(scope, scene_path, file),
                        .group = read_text(scope, node_find(mesh, "group"))};
}
