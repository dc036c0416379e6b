// Subdivides the shells of a stored run, frame by frame, so that they cross nothing new (after
// Bridson, Fedkiw and Anderson 2002). Nothing here is collective.
#pragma once

#include "contact/obstacles/obstacle.h"
#include "io/stored_run.h"
#include "mesh/crowd.h"
#include "mesh/subdivision.h"

// A body or an obstacle.
typedef struct {
    const char *name;
    Mesh mesh;           // as the run has it
    Subdivision *levels; // of a shell, else NULL
    Obstacle *shape;     // of an obstacle that is no mesh, else NULL
    Mesh solid;          // what shells collide with; it has no vertices if there is nothing
    double *radii;       // of its vertices, or NULL
} Actor;

typedef struct {
    const Team *team; // of one rank
    const Scene *scene;
    int levels, actor_count;
    Actor *actors;
    Crowd *crowds; // of each level
} Smoother;

enum { LIMIT_SMOOTH_TRIANGLES = 50 * 1000 * 1000 };

Smoother smoother_create(Scope *scope, const Team *team, const StoredRun *run, const Scene *scene,
                         int levels, bool keeps_corners);

static inline const Mesh *smooth_mesh(const Smoother *smoother, const Actor *actor) {
    return actor->levels ? &actor->levels[smoother->levels - 1].fine : &actor->mesh;
}

// Replaces the shells' among the actors' positions. Gives how many vertices of the last level
// stopped short of Loop's.
Index smooth_positions(Scope *scope, const Smoother *smoother, double time, Vec3 **positions);

// Of `width` numbers at each vertex of a shell.
double *smooth_values(Scope *scope, const Smoother *smoother, const Actor *shell, int width,
                      double *values);
