#include "meshing/details.h"

enum { MOST_SEARCHES = 3 };

static const double CRAMPED = 0.3;    // in sizes: the height of a triangle
static const double UNCRAMPED = 1.8;  // a size, in such heights
static const double FINEST = 1.0 / 8; // of the size before a search

// Gaps over the length of the edge. In a regular polygon of n corners that is tan(π / 2n) / 2.
static const double WIDE_GAP = 0.105, GROSS_GAP = 0.2, GOOD_GAP = 0.055;
static const double GRAIN = 2;        // the least size, in heights of the shape's triangles
static const double MOST_GAPS = 0.04; // a share of the edges

// A low triangle lies in a narrow patch, or at a short crease.
static void look_for_cramps(Scope *scope, const Skin *skin, Details *details) {
    for (Index s = 0; s < skin->sides.count; s++) {
        const double height = side_height(skin, s);
        const double size = triangle_size(skin, s);
        if (height < CRAMPED * size)
            *APPEND(scope, details->cones) = (Cone){skin_point(skin, side_apex(skin, s)),
                                                    fmax(UNCRAMPED * height, FINEST * size)};
    }
}

// An edge that leaves a wide gap cuts through a pin, a small hole or a tight bend. But what is no
// larger than the shape's own triangles is roughness, and many gaps only mean a coarse mesh.
static void look_for_gaps(Scope *scope, const Skin *skin, const Shape *shape, double wide,
                          Details *details) {
    const Index before = details->cones.count;
    for (Index s = 0; s < skin->sides.count; s++) {
        if (!stands_for_edge(skin, s))
            continue;
        const double length = norm(side_vector(skin, s));
        const Vec3 middle =
            add_scaled(skin_point(skin, side_from(skin, s)), 0.5, side_vector(skin, s));
        Vec3 nearest = middle;
        const Index t = shape_land(shape, side_home(skin, s), length, &nearest);
        const double gap = norm(sub(nearest, middle)) / length;
        if (t == NONE || gap <= wide)
            continue;
        const double grain = GRAIN * side_height(&shape->skin, longest_side(&shape->skin, t));
        const double size = fmax(length * GOOD_GAP / gap, FINEST * triangle_size(skin, s));
        if (grain < length)
            *APPEND(scope, details->cones) = (Cone){nearest, fmax(size, grain)};
    }
    if (details->cones.count - before > MOST_GAPS * skin->sides.count / 2)
        details->cones.count = before;
}

bool find_details(Scope *scope, const Skin *skin, const Shape *shape, Details *details) {
    const Index before = details->cones.count;
    const int search = details->searches++;
    if (search == 0)
        look_for_cramps(scope, skin, details);
    if (search < MOST_SEARCHES && !details->ignores_gaps)
        look_for_gaps(scope, skin, shape, search == 0 ? WIDE_GAP : GROSS_GAP, details);
    return details->cones.count > before;
}
