// A mount is a point of a body with a frame that turns with the body there. Its nodes may be on any
// ranks, so the terms that act on mounts reach them through a halo of their own.
#pragma once

#include "model/model.h"
#include "physics/rod/turning.h"

enum { MOUNT_NODES = 4 };

// The first three nodes carry the frame: a segment's ends and its angle, or a triangle's corners.
typedef struct {
    int count;
    Address homes[MOUNT_NODES];
    double weights[MOUNT_NODES];
    bool is_segment;
    Vec3 sides[2];             // from the first node to the next two, at rest
    double stiffness, mass;    // about those of its point
    Index points[MOUNT_NODES]; // in its Mounts
} Mount;

// Of a cell that starts at an owned vertex; of a segment, also of one that ends there. The
// corners are its own, or those of one of its flat parts.
Mount mount_on_cell(const Model *model, const Body *body, Index cell, const Index *corners,
                    const double *weights);
Mount mount_on_part(const RigidPart *part, Vec3 point);
// An owned one. Only that of a rigid body has a frame.
Mount mount_on_vertex(const Model *model, Index node);

// Those of a rod's segments that start or end at an owned vertex.
typedef struct {
    Index cell;
    int end;
} SegmentEnd;

typedef LIST(SegmentEnd) SegmentEnds;

SegmentEnds segment_ends_at(Scope *scope, const Model *model, const Body *body, const Index *nodes,
                            Index count);

// The nodes of one term's mounts, wherever they are.
typedef struct {
    const Model *model;
    LIST(Address) homes;
    Halo halo;
    LIST(Index) lent; // the owned nodes that any rank's mounts have
    Vec3 *u, *v, *gradient;
    Reference *references;
} Mounts;

// Gives a mount its points. When all have them, the collective mounts_open() makes the halo.
void mounts_add(Mounts *mounts, Mount *mount);
void mounts_open(Mounts *mounts);

// Both collective. The first brings the point's values and clears the gradient; the second adds
// that to the owners'.
void mounts_fetch(const Mounts *mounts, const Point *point);
void mounts_return(const Mounts *mounts, Vec3 *gradient);

// The rest work on what was last fetched. Every lane has the same values.
Vec3 mount_value(const Mount *mount, const Vec3 *field);
Turning mount_turning(const Mounts *mounts, const Mount *mount);
WideVec mount_spin(const Mounts *mounts, const Mount *mount, const Turning *turning);
// Its rows are the material frame's two directors and its tangent.
Mat3 turning_frame(const Turning *turning);

// Adds the gradient of M·ω.
void mount_add_moment(const Mounts *mounts, const Mount *mount, const Turning *turning,
                      WideVec moment);

// Gives the matrix a Hessian by the variables of one or two turnings. A NULL mount has no nodes.
void mounts_link(BlockMatrix *matrix, const Mount *first, const Mount *second,
                 const Blocks *blocks);

static inline WideVec to_lanes(Vec3 a) {
    return (WideVec){{wide(a.x), wide(a.y), wide(a.z)}};
}

static inline Vec3 first_lane(WideVec a) {
    return vec3(a.at[0][0], a.at[1][0], a.at[2][0]);
}

static inline Mat3 first_lanes(WideMat m) {
    return (Mat3){{first_lane(m.row[0]), first_lane(m.row[1]), first_lane(m.row[2])}};
}
