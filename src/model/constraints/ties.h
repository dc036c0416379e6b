// The ties of one attachment: each keeps a vertex on a point of another body.
//
// A tie is a spring on the way c from that point to the vertex. In an implicit step it is made
// stiffer whenever c passes 1e-4 of the two meshes' spacing, and stays so. In an explicit one it is
// as stiff as the softer side, about the pull that it last had.
#pragma once

#include "model/constraints/anchorage.h"

typedef struct Ties Ties;

// All collective. The first adds a term.
Ties *ties_create(Model *model, const SceneConstraint *given, Roll roll, const Anchor *anchors);
// Refuses a start that has pulled the two sides apart.
void ties_start(const Ties *ties, const Vec3 *u);
// Adds this rank's share of what they exert on the constraint's body.
void ties_add_reaction(const Ties *ties, const Vec3 *u, Wrench *reaction);

void ties_hold(Ties *ties, bool is_held);
