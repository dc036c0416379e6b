// The unknowns that turn about a shell's edges (parallel/packs.h, physics/shell/morley.h).
//
// Each is an angle times the rest length of its edge. So it is a length like a displacement, what
// works on it is a force, and the solvers need not tell the two apart.
#pragma once

#include "model/state.h"

// The nodes at the ends of the edge in one place of a node of angles. A spare place has none.
typedef struct {
    Index from, to;
    bool exists;
} AngleEdge;

static inline AngleEdge angle_edge(const Model *model, Index node, int place) {
    const Body *body = model_body(model, node);
    const Index end = body->packs.items[model->pack_of[node]].ends[place];
    return (AngleEdge){model->anchor[node], end == SPARE ? SPARE : body->node[end], end != SPARE};
}

// Takes a body's angular velocity to the rates of a node's angles. So its transpose takes forces on
// them to a moment. `u` must hold the ghosts' values. It is zero for a reduced body's q.
Mat3 angle_axes(const Model *model, const Vec3 *u, Index node);

// Puts the three nodes of angles after the corners of a triangle, and their picks in its shape.
void pick_angles(const Body *body, const Index *corners, Index *nodes, RestShape *shape);

// Gives the nodes of angles their mass and spacing.
void weigh_angles(Model *model, const Body *body);

// Collective. Sets each edge's normal as the expressions of `initial` turn it, and going with them.
// The state must hold the ghosts' displacements.
void start_angles(const Model *model, const Body *body, State *state);

// Both collective, and the fields must hold the ghosts' values. The first is for vertices that
// jump: each edge's normal turns by the mean of its triangles. The second gives the angles such
// rates.
void move_angles(const Model *model, const Body *body, const Vec3 *from, const Vec3 *to);
void follow_with_angles(const Model *model, const Body *body, const Vec3 *u, Vec3 *rates);
