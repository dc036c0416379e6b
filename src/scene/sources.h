// Where a shape comes from: a file, or a generator.
#pragma once

#include "scene/node.h"
#include "scene/scene.h"

// From a path, or a map with `file`, `fill` or a generator. A path is relative to the scene's
// folder, and is left absolute in the tree. The transform is for the caller to add.
MeshSource read_source(Scope *scope, const char *scene_path, Node *mesh);

// Gives the path from the working directory, and leaves the absolute one in the tree.
const char *read_path(Scope *scope, const char *scene_path, Node *node);

// Refuses a `*` in the path without `fps`, and `fps` without one. Both may be NULL.
void check_sequence(const Node *file, const char *path, const Node *fps);

// From a map with `guide` and the keys that go with it, which may be NULL.
SceneGuide read_guide(Scope *scope, const char *scene_path, const Node *map);
