// How a constraint clamps a rod. Each segment at a selected vertex gets half a joint, between its
// own frame and one that the constraint's motion or another body carries. So the tangent is held at
// the vertex itself, and not half a segment away.
#pragma once

#include "model/constraints/anchorage.h"

typedef struct Grips Grips;

// All but the last are collective. The first adds terms; `anchors` is NULL unless a body carries
// them.
Grips *grips_create(Model *model, const SceneConstraint *given, const Patch *selected, Roll roll,
                    const Anchor *anchors);
// Takes the frames as they start.
void grips_start(Grips *grips, const Vec3 *u);
// This rank's share of the moment that they exert. `v` is NULL in statics.
Vec3 grips_couple(const Grips *grips, const Vec3 *u, const Vec3 *v);
// Adds to what segment_twist() needs of the clamps.
void grips_add_twists(const Grips *grips, const Vec3 *u, Vec3 *gripped);

void grips_hold(Grips *grips, bool is_held);
