// What the obstacles that come from files have in common: rank 0 reads, and all get a copy.
#pragma once

#include "base/noise.h"
#include "contact/obstacles/obstacle.h"
#include "model/fingerprint.h"

// Collective. Adds one for each obstacle that is a mesh or a grid.
void obstacles_add_fingerprints(Scope *scope, const Model *model, const Obstacle *obstacles,
                                Fingerprints *prints);

// Both collective. The first gives the triangles that collide.
Triangles obstacle_load_mesh(Obstacle *obstacle, const Team *team);
void obstacle_load_grid(Obstacle *obstacle, const Team *team);

// Applies the `transform`. A point that it takes too far is bad input.
void transform_obstacle_points(Scope *scope, const SceneObstacle *given, Vec3 *points, Index count);

// Collective. Rank 0's, copied into `scope`.
Triangles share_triangles(Scope *scope, const Team *team, Triangles triangles);
