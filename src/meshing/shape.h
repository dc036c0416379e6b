// The surface that is to be filled, and what the mesher asks of it. All is safe on any thread.
#pragma once

#include "geometry/box_tree.h"
#include "meshing/skin.h"

typedef struct {
    Skin skin;
    // A long thin triangle has several boxes in a row, or those of a fan would all overlap.
    const BoxTree *tree;
    Index box_count, *triangle_of;
    Index patch_count; // once its features are found
    Bounds bounds;
    double area, volume;
} Shape;

Shape shape_create(Scope *scope, Skin skin);

// A ball's radius, or 1.5 times a wall's thickness.
static inline double typical_thickness(const Shape *shape) {
    return 3 * shape->volume / shape->area;
}

// Where on the surface a point belongs: on a curve, or with NONE for that, on a part of a patch
// that faces the way of `normal`. So it never jumps a crease, or through a thin wall. With NONE for
// both, anywhere.
typedef struct {
    Index patch, curve;
    Vec3 normal;
} Home;

// That of the points of an edge.
static inline Home side_home(const Skin *skin, Index side) {
    return (Home){skin->sides.items[side].patch, skin->sides.items[side].curve,
                  add(side_area(skin, side), side_area(skin, side_twin(skin, side)))};
}

// Moves a point to the nearest one of its home, and gives the triangle there; or NONE, if that is
// further than `reach`.
Index shape_land(const Shape *shape, Home home, double reach, Vec3 *point);

static inline bool shape_project(const Shape *shape, Home home, double reach, Vec3 *point) {
    return shape_land(shape, home, reach, point) != NONE;
}

// How far a ray from a point of a triangle goes before it meets another; at most `reach`. One that
// it meets aslant is no opposite wall but the far side of a crease, and does not count.
double shape_clearance(const Shape *shape, Index triangle, Vec3 point, Vec3 direction,
                       double reach);
