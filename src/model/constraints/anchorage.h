// Where on another body the vertices of an attachment are tied.
#pragma once

#include "geometry/box_tree.h"
#include "model/constraints/mounts.h"
#include "model/selection.h"

// The selected vertices of all ranks, rising by id.
typedef struct {
    GlobalId id;
    Vec3 position;
    Index node; // on this rank, or -1
} Listed;

typedef struct {
    const Listed *items;
    Index count;
} Roll;

// Collective.
Roll roll_call(Scope *scope, const Model *model, const Patch *selected);
// The place of an owned vertex in it.
Index roll_place(Roll roll, const Model *model, Index node);
// Of boxes that reach so far from its vertices.
const BoxTree *roll_tree(Scope *scratch, Roll roll, double margin);

// How far a body's vertex may be from what it is attached to, for that body's part.
double attachment_leeway(const Body *body);

typedef struct {
    Mount mount; // at the nearest point, or at the very point of a rigid body
    Vec3 offset; // from there to the vertex, at rest
} Anchor;

// Collective. One for each vertex of the roll. One with nothing near is bad input.
const Anchor *find_anchors(Scope *scope, const Model *model, const SceneConstraint *given,
                           Roll roll);

// Complains that nothing is near a vertex.
void complain_of_distance(const Model *model, const SceneConstraint *given, Index node,
                          double leeway);
