// Edits of a skin that keep it on the shape, with its curves and corners, and do not fold it. Each
// gives whether it was made.
#pragma once

#include "meshing/shape.h"

bool try_split(Skin *skin, const Shape *shape, Index side);
bool try_flip(Skin *skin, Index side);
// Merges the side's start into its end.
bool try_collapse(Skin *skin, Index side);
// To a point of the vertex's own patch or curve.
bool try_move(Skin *skin, Index vertex, Vec3 point);

// Whether triangles abc and bad may become adc and bcd.
bool flip_keeps_shape(Vec3 a, Vec3 b, Vec3 c, Vec3 d);

// How well triangles follow a normal: the least cosine, which a flat triangle lowers too.
typedef struct {
    Vec3 normal;
    double before, after;
} Facing;

// Takes in a triangle whose first corner moves.
void facing_add(Facing *facing, Vec3 from, Vec3 to, Vec3 second, Vec3 third);
// They must follow it well, or no worse than they did.
bool facing_holds(const Facing *facing);
