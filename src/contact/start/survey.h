// The surfaces as they stand at one time, for finding what touches and what crosses.
//
// Each of a rank's own triangles is given all that lies near it, collider by collider. So it can
// stop early, keeps no list of pairs, and finds the same on any number of ranks.
#pragma once

#include "base/buckets.h"
#include "contact/obstacles/walls.h"
#include "contact/search/points.h"
#include "geometry/box_tree.h"
#include "geometry/triangle_pair.h"

// What this rank knows of a collider. A sphere, a capsule or a rod's segment is one flat triangle.
typedef struct {
    Elements triangles;
    const BoxTree *tree;
    Bounds bounds;
    const Obstacle *obstacle; // NULL for a body
    Stance stance;
    Index *parts;    // of an obstacle of triangles: the connected one that each point is in
    bool is_solid;   // a body with an inside
    double distance; // within which its forces act; infinite for an obstacle
} Collider;

typedef struct {
    Scope *scope; // its own
    const Model *model;
    double time;
    Points *points; // at their `end`
    double *slack;  // of each node: what comes nearer than this touches it
    Collider *colliders;
    Buckets others; // the colliders that each body may meet here, the last in the scene first
} Survey;

// The slack is at most this share of the contact distance.
#define SLACK_PER_DISTANCE 0.01
// The survey holds while no node's `end` moves by more than so many times its slack.
#define SURVEY_LEEWAY 30.0
// Less than this share of the slack is no gap at all.
#define GAP_PER_SLACK 0.01

// Collective. For displacements u of the owned nodes.
Survey survey_open(const Surface *surface, const Vec3 *u, double time);
void survey_close(const Survey *survey);

static inline bool triangle_is_prescribed(const Trait *traits, const Index *corners) {
    return traits[corners[0]].is_prescribed && traits[corners[1]].is_prescribed &&
           traits[corners[2]].is_prescribed;
}

// One of the rank's own triangles.
typedef struct {
    const Survey *survey;
    const Index *corners;
    Vec3 origin, at[3]; // the first corner's position, and the corners' from there
    MovingBox box;
    double slack; // the least of the corners'
    int collider;
    bool is_prescribed;
} Tile;

// All the rest is safe on any thread.
Tile survey_tile(const Survey *survey, Index triangle);

// How near to another collider it must be to touch.
static inline double tile_slack(const Tile *tile, int other) {
    return fmin(tile->slack, SLACK_PER_DISTANCE * tile->survey->colliders[other].distance);
}

// The tile, and a triangle that may be within `slack` of it, beyond its radius.
typedef struct {
    TrianglePair pair;
    Index triangle; // among its collider's
    double radius, slack;
} Encounter;

// Calls visit() for those of one collider, in no order, until it returns false. Two that are both
// prescribed do not meet, nor do two that are attached.
void tile_visit(const Tile *tile, int other, double slack,
                bool (*visit)(void *context, const Encounter *encounter), void *context);

static inline Clearance tile_clearance(const Tile *tile, int corner, int other, int wall) {
    const Points *points = tile->survey->points;
    const Collider *collider = &tile->survey->colliders[other];
    if (is_attached_to(&points->traits[tile->corners[corner]], other))
        return (Clearance){INFINITY};
    return wall_clearance(collider->obstacle, wall, &collider->stance,
                          point_position(points, points->end, tile->corners[corner]));
}

// The walls by which the barrier keeps the tile's corners off a collider.
int tile_wall_count(const Tile *tile, int other);
