// Meshes that stand together, as one list of simplices, and the pairs of those that could meet.
#pragma once

#include "geometry/closest.h"
#include "mesh/mesh.h"

// A point, a segment or a triangle. Each vertex and each edge belongs to one of those that have it.
typedef struct {
    Index corners[3];
    int group;
    unsigned char count, own_points, own_edges; // bit k is for corner k, and the edge from there
} CrowdTile;

typedef struct {
    Scope *scope;
    LIST(CrowdTile) tiles;
    LIST(double) radii; // by which the simplices at each point reach beyond it
    int group_count;
    const bool *meet; // of each two groups, row by row: whether they must stay apart
} Crowd;

// Adds a mesh's vertices after those that are there, and its cells of the highest dimension, or the
// skin of its tets. `radii` may be NULL.
void crowd_add(Crowd *crowd, const Mesh *mesh, const double *radii, int group);

// A point and a triangle, or two edges.
typedef struct {
    Pairing pairing;
    Index corners[4];
    double radius; // the sum of the two
    double margin; // the gap beyond that which is worth keeping
} Couple;

typedef LIST(Couple) Couples;

// A plane that parts a couple, and the distance across it that they are to keep.
typedef struct {
    Vec3 normal;
    double least;
    // The share of their ways that its corners may take. It falls to 0 where the two are as good as
    // in each other, as what is attached is: there the normal means nothing, and they should stay.
    double liberty;
} Divide;

Divide couple_divide(const Couple *couple, const Vec3 *points);

// While each point is anywhere on its way from `from` to `to`, only these can come too close.
Couples crowd_couples(Scope *scope, int threads, const Crowd *crowd, const Vec3 *from,
                      const Vec3 *to);
