// Where a shape comes from: a file, or a generator.
#pragma once

#include "mesh/source.h"
#include "scene/node.h"

// From a path, or a map with `file`, `box` or `grid`. A path is relative to the scene's folder, and
// is left absolute in the tree. The transform is for the caller to add.
MeshSource read_source(Scope *scope, const char *scene_path, Node *mesh);

// Gives the path from the working directory, and leaves the absolute one in the tree.
const char *read_path(Scope *scope, const char *scene_path, Node *node);
