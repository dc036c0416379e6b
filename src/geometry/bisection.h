// Cuts the vertices of a regular lattice into compact parts of given sizes, by recursive coordinate
// bisection (Berger and Bokhari 1987). A cut may step within a layer, so sizes are met to a vertex.
// Nothing here takes time or memory in proportion to the lattice.
#pragma once

#include "base/scope.h"

// The vertices from `low` up to but without `high`. An array over a brick has x fastest.
typedef struct {
    int low[3], high[3];
} Brick;

static inline int brick_width(Brick brick, int axis) {
    return brick.high[axis] > brick.low[axis] ? brick.high[axis] - brick.low[axis] : 0;
}

static inline Index brick_size(Brick brick) {
    return brick_width(brick, 0) * brick_width(brick, 1) * brick_width(brick, 2);
}

// Parts and lattice lie along one line of work. Part p takes what lies from marks[p] to
// marks[p + 1], and the lattice reaches from `begin` to `end`.
typedef struct {
    int cells[3]; // 0 along z if the lattice is flat
    double begin, end;
    int part_count;
    const double *marks;
} Bisection;

// The bounds of a part, widened by `margin` within the lattice. Empty if it has no vertex.
Brick bisection_brick(Scope *scope, const Bisection *bisection, int part, int margin);

// Gives the part of each vertex of the brick.
void bisection_parts(Scope *scope, const Bisection *bisection, Brick brick, int *parts);
