// Points that ride on a mesh: each keeps its place by the cell that is nearest to it at rest.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    int count; // of corners
    Index corners[4];
    double weights[4]; // of the nearest point
    Vec3 offset;       // from there; with three corners or more, in the frame that they span
    Vec3 tangent;      // of a segment at rest
} Rider;

// A point, and what it is likely to be of the mesh. That keeps apart what is close at rest.
typedef struct {
    Vec3 point;
    GlobalId vertex; // if the point is on it, it rides on that alone
    Index part;      // which comes first where it is near, if the mesh has as many connected parts
} Passenger;

// On the cells of the highest dimension. One that is farther than `reach` has no corners.
Rider *riders_create(Scope *scope, int threads, const Mesh *mesh, const Passenger *passengers,
                     Index count, Index part_count, double reach);

Vec3 rider_position(const Rider *rider, const Vec3 *vertices);
