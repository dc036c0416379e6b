// A rod's segments as strands: their order, their arc lengths and their frames.
//
// Each segment has a node of angles, whose first place is its twist angle times its length. The
// angle counts from a reference frame, which is carried along in time.
#pragma once

#include "model/state.h"
#include "physics/rod/elastic_rod.h"

enum { NO_SEGMENT = -1 };

// What a step leaves of a segment for the next.
struct Reference {
    Vec3 tangent, director;
    double angle, twist; // of the joint at its start (physics/rod/flexure.h)
    double excess;       // of its tension (physics/rod/stretch.h)
};

typedef struct {
    double length;
    bool is_closed;
    double holonomy;   // of a closed one at rest: how far a frame that is carried round it turns
    double twist_rate; // at the start, beyond that at rest
} Strand;

struct Strands {
    Strand *items; // one for each component of the piece
    // Of each cell. The neighbours are NO_SEGMENT at an end of the strand or of the piece.
    Index *before, *after;
    double *along;   // the arc length at its start
    Vec3 *directors; // at rest
};

// Collective. Also gives the nodes of angles their mass and spacing.
void strands_create(Model *model, Body *body);

// Collective. Lays the reference frames along the rod as it starts, without twist but for the
// material's `twist`, and sets the angles' rates. The state must hold the ghosts' displacements.
void strands_start(const Model *model, const Body *body, State *state);

// For a segment with an owned end, at a committed `u` that has the ghosts' values. The rows are the
// two directors and the tangent.
Mat3 segment_frame(const Model *model, const Body *body, Index cell, const Vec3 *u);

// Likewise, per length and beyond that at rest. At a segment's node, `gripped` has the numbers of
// clamps at its start and at its end, and then the sum of their twists.
enum { GRIPPED_TWIST = 2 };
double segment_twist(const Model *model, const Body *body, Index cell, const Vec3 *u,
                     const Vec3 *gripped);

static inline Strand *strand_of(const Body *body, Index cell) {
    return &body->strands->items[body->piece.component[piece_cell(&body->piece, cell)[0]]];
}

// From its start to its end: at rest, and what a field adds to that.
static inline Vec3 segment_side(const Body *body, Index cell) {
    const Index *ends = piece_cell(&body->piece, cell);
    return sub(body->piece.mesh.points[ends[1]], body->piece.mesh.points[ends[0]]);
}

static inline Vec3 segment_moved(const Body *body, Index cell, const Vec3 *u) {
    const Index *ends = piece_cell(&body->piece, cell);
    return sub(u[body->node[ends[1]]], u[body->node[ends[0]]]);
}

// That the joint at a segment's start stands for: from the middle of the one before to its own.
static inline double joint_length(const Body *body, Index cell) {
    return (norm(segment_side(body, body->strands->before[cell])) +
            norm(segment_side(body, cell))) /
           2;
}

static inline Section segment_section(const Body *body, Index cell) {
    return rod_section(body_cell_material(body, cell).parameters);
}

// `u` may be NULL at rest.
static inline Vec3 segment_tangent(const Body *body, Index cell, const Vec3 *u) {
    const Vec3 side = segment_side(body, cell);
    return normalized(u ? add(side, segment_moved(body, cell, u)) : side);
}

// The shortest way from one unit tangent to another, for a unit vector normal to the first.
static inline Vec3 carried_to(Vec3 normal, Vec3 from, Vec3 to) {
    const Vec3 moved = add_scaled(normal, -dot(normal, to) / (1 + dot(from, to)), add(from, to));
    return normalized(add_scaled(moved, -dot(moved, to), to));
}

static inline double angle_about(Vec3 axis, Vec3 from, Vec3 to) {
    return atan2(dot(cross(from, to), axis), dot(from, to));
}
