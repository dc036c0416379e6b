// A closed manifold of triangles, and the edits that keep its topology. Its *curves*, which are
// creases and the borders of groups, cut it into *patches* and meet at *corners*.
#pragma once

#include "geometry/triangles.h"

enum { NONE = -1 };

typedef enum { INSIDE, ON_PATCH, ON_CURVE, AT_CORNER } Standing;

typedef struct {
    Vec3 point;
    double size; // the length that edges should have here
    Index side;  // one that starts here; NONE once the vertex is gone
    Standing standing;
} SkinVertex;

// Triangle t has the sides 3t to 3t + 2, which run anticlockwise as seen from outside.
typedef struct {
    Index from;  // NONE once the triangle is gone
    Index twin;  // the side that runs the other way
    Index patch; // until find_features(), any label that edits should carry along
    Index curve; // or NONE
} Side;

typedef struct {
    Scope *scope;
    LIST(SkinVertex) vertices;
    LIST(Side) sides;
} Skin;

static inline Index next_side(Index side) {
    return side % 3 == 2 ? side - 2 : side + 1;
}

static inline Index previous_side(Index side) {
    return side % 3 == 0 ? side + 2 : side - 1;
}

static inline Index side_from(const Skin *skin, Index side) {
    return skin->sides.items[side].from;
}

static inline Index side_to(const Skin *skin, Index side) {
    return side_from(skin, next_side(side));
}

// The third corner of its triangle.
static inline Index side_apex(const Skin *skin, Index side) {
    return side_from(skin, previous_side(side));
}

static inline Index side_twin(const Skin *skin, Index side) {
    return skin->sides.items[side].twin;
}

static inline bool is_on_curve(const Skin *skin, Index side) {
    return skin->sides.items[side].curve != NONE;
}

// True of one of the two sides of each edge that is still there.
static inline bool stands_for_edge(const Skin *skin, Index side) {
    return side_from(skin, side) != NONE && side < side_twin(skin, side);
}

// The next side from the same vertex, anticlockwise.
static inline Index side_after(const Skin *skin, Index side) {
    return side_twin(skin, previous_side(side));
}

// Visits the sides that start where `first` does.
#define FOR_FAN(side, skin, first)                                                                 \
    for (Index side##_first = (first), (side) = side##_first; (side) != NONE;                      \
         (side) = side_after(skin, side) == side##_first ? NONE : side_after(skin, side))

static inline Vec3 skin_point(const Skin *skin, Index vertex) {
    return skin->vertices.items[vertex].point;
}

static inline Vec3 side_vector(const Skin *skin, Index side) {
    return sub(skin_point(skin, side_to(skin, side)), skin_point(skin, side_from(skin, side)));
}

// Along the normal of its triangle, and as long as twice the area.
static inline Vec3 side_area(const Skin *skin, Index side) {
    return cross(side_vector(skin, side), side_vector(skin, next_side(side)));
}

// Of its triangle's apex.
static inline double side_height(const Skin *skin, Index side) {
    return norm(side_area(skin, side)) / norm(side_vector(skin, side));
}

static inline double triangle_size(const Skin *skin, Index side) {
    const SkinVertex *at = skin->vertices.items;
    return (at[side_from(skin, side)].size + at[side_to(skin, side)].size +
            at[side_apex(skin, side)].size) /
           3;
}

static inline bool is_longest_side(const Skin *skin, Index side) {
    const double length = norm(side_vector(skin, side));
    return length >= norm(side_vector(skin, next_side(side))) &&
           length >= norm(side_vector(skin, previous_side(side)));
}

static inline Index longest_side(const Skin *skin, Index t) {
    Index side = 3 * t;
    while (!is_longest_side(skin, side) && side < 3 * t + 2)
        side++;
    return side;
}

// The skin has patch 0 and no curves. A side without exactly one twin has NONE.
Skin skin_of_triangles(Scope *scope, const Triangles *surface);
Triangles skin_triangles(Scope *scope, const Skin *skin);

// Without the vertices and triangles that are gone.
Skin skin_copy(Scope *scope, const Skin *skin);

// Numbers the regions of triangles that no border parts, and gives how many there are. `is_border`
// may be NULL.
Index skin_find_regions(Scope *scope, const Skin *skin, bool (*is_border)(const Skin *, Index side),
                        Index *region);

// A connected piece: a solid's outer skin, or a cavity's.
typedef struct {
    Vec3 apex;     // one of its vertices
    double volume; // negative for a cavity
} SkinPiece;

typedef struct {
    Index count;
    SkinPiece *items;
    Index *of_triangle;
} SkinPieces;

SkinPieces skin_pieces(Scope *scope, const Skin *skin);

// The side from one vertex to another, or NONE.
Index skin_find_side(const Skin *skin, Index from, Index to);

// Puts a new vertex into an edge, and gives it.
Index skin_split(Skin *skin, Index side, Vec3 point);

// Joins the apexes of an edge's two triangles instead. Both take the twin's patch.
bool skin_can_flip(const Skin *skin, Index side);
void skin_flip(Skin *skin, Index side);

// Merges the side's start into its end.
bool skin_can_collapse(const Skin *skin, Index side);
void skin_collapse(Skin *skin, Index side);
