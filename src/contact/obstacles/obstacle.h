// Obstacles as geometry: simplices that collide like those of a body, and signed distances. Every
// rank holds all of them.
#pragma once

#include "contact/obstacles/sequence.h"
#include "geometry/distance_grid.h"
#include "model/model.h"
#include "model/motion.h"

typedef struct {
    Scope *scope;
    const SceneObstacle *scene;
    bool moves; // by its motion, or as a sequence

    // The distinct POINTS, SEGMENTS and TRIANGLES that collide, and how far the obstacle reaches
    // beyond them. Cell k of the POINTS is point k.
    // - A solid sphere is a point, a solid capsule a segment, and a solid box 12 triangles.
    // - A mesh has what `where` selects, solid or not. Its triangles may be flat.
    // - Planes, distance grids and the other containers have none.
    Index point_count;
    Cells cells[3];
    double radius;
    bool is_closed; // the triangles are a closed surface, wound to face the free side

    // Signed distances: one for each side of a box that is a container, none for a mesh, and else
    // one. The free space is where all are positive.
    int wall_count;
    double slope;     // no gradient of a distance is longer
    double cell_size; // the shortest side of a distance grid's cells; 0 for the other kinds

    Vec3 *placed; // the points after `transform`

    // What a box, a mesh or a grid looks like after `transform`, facing the free side.
    Triangles surface;
    bool *collides;   // of a mesh: for each triangle of the surface
    Index *vertex_of; // of a mesh: each point's place in the surface
    Index file_count;
    Sequence *sequence; // that moves the surface, or NULL
    DistanceGrid grid;
    uint64_t hash; // of what is in its files; 0 but on rank 0
} Obstacle;

// Both collective. The second gives one for each of the scene's.
Obstacle obstacle_create(Scope *scope, const Team *team, const SceneObstacle *given);
Obstacle *obstacles_create(Scope *scope, const Model *model);

// Collective, since a motion that is not finite is bad input.
Pose obstacle_pose(const Obstacle *obstacle, double time);

static inline Stance obstacle_stance(const Obstacle *obstacle, double time) {
    return stance_of(obstacle_pose(obstacle, time));
}

// Collective. Where the points are, with transform, sequence and motion.
void obstacle_points(const Obstacle *obstacle, double time, Vec3 *points);

// From the obstacle as `transform` places it, before its motion. Safe on any thread.
Clearance obstacle_clearance(const Obstacle *obstacle, int wall, Vec3 point);
