// What can collide: this rank's share of the bodies' surfaces, and the obstacles.
//
// Their corners are *points*. A point from 0 up is a node, and one below 0 belongs to an obstacle.
#pragma once

#include "base/buckets.h"
#include "contact/obstacles/obstacle.h"
#include "model/model.h"

enum { MOST_ATTACHMENTS = 3 };

// An attachment that has ended excuses contact until its two sides no longer cross.
enum { BOND_HOLDS, BOND_PARTED, BOND_LEAVING };

// What never changes of a point. Ranks send it to each other.
typedef struct {
    Vec3 rest;          // of a node: where the model has it `placed`
    double radius;      // of a sphere or a capsule about it
    double reach;       // half a shell's thickness, or a rod's radius
    double distance;    // beyond the reach, within which forces act; infinite for an obstacle
    double pad;         // how far it may stray before the search is repeated
    double slip_length; // over which friction falls from static to kinetic
    double stiffness, mass;
    double area;         // a third of that of its triangles at rest, or half its segments' outline
    double along, round; // of a rod: the arc length here, and that of its strand if it is closed
    GlobalId id;         // among the vertices of all bodies; an obstacle's point is its own id
    Address home;
    int collider;
    Index part; // of its body
    int attachment_count,
        attachments[MOST_ATTACHMENTS]; // colliders; see contact/search/attachments.h
    bool is_leaving[MOST_ATTACHMENTS]; // each of those: it has been let go
    bool is_of_rod, is_rigid;
    bool is_prescribed; // in all directions and for good
    bool is_exempt;     // from meeting the like: so are all the corners of its tiles
} Trait;

static inline bool is_attached_to(const Trait *trait, int collider) {
    for (int a = 0; a < trait->attachment_count; a++)
        if (trait->attachments[a] == collider)
            return true;
    return false;
}

// Simplices of one dimension, as points.
typedef struct {
    Index count;
    Index *corners;
} Elements;

typedef struct {
    const Model *model;
    const Obstacle *obstacles;
    // Each belongs to the owner of its first corner, which has its lowest id. Triangles keep their
    // winding. The vertices rise by id.
    Elements own[TETS];
    Elements tiles; // the own triangles, and then the rods' segments as flat ones
    Elements (*of_obstacle)[TETS];
    Index *first_point; // of each obstacle
    Index obstacle_points;
    Trait *traits;    // of the obstacles' points and the owned nodes
    bool bodies_meet; // each other or themselves
    bool has_rods;
    int *bonds; // of each constraint that attaches

    // Of each owned node.
    Buckets fans; // the other two corners of each of its triangles, as they wind; of a segment, its
                  // other end twice
    double *depths; // how far beyond their range the search must find its triangles
} Surface;

// Collective.
Surface *surface_create(const Model *model, const Obstacle *obstacles);

// Within which a body feels contact, beyond the thicknesses.
double contact_distance(const Scene *scene, const Body *body);

// Collective. Gives the obstacles' points their displacements at `time`.
void surface_move_obstacles(const Surface *surface, double time, Vec3 *u);

static inline bool surface_has_pairs(const Surface *surface) {
    return surface->bodies_meet || surface->obstacle_points > 0;
}

// A zeroed array with a value for each of the obstacles' points and for so many nodes.
static inline void *surface_array(Scope *scope, const Surface *surface, Index nodes, size_t size) {
    const size_t before = (size_t)surface->obstacle_points;
    return (char *)scope_allocate(scope, before + (size_t)nodes, size) + before * size;
}

static inline int obstacle_collider(const Scene *scene, int obstacle) {
    return scene->body_count + obstacle;
}
