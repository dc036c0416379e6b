#include "meshing/edits.h"

#include "meshing/features.h"

static const double ALIGNED = 0.8;      // a cosine
static const double THINNEST = 0.02;    // a triangle's height over its length
static const double STEEPEST_CUT = 0.5; // the sine between a collapsing edge and the surface
static const double NOISE = 1.0 / 8;    // in sizes: so short an edge is no detail of the shape
static const double DEEPEST_FLIP = 0.2; // the gap between the diagonals, over the shorter

static double alignment(Vec3 normal, Vec3 a, Vec3 b, Vec3 c) {
    const Vec3 ab = sub(b, a), ac = sub(c, a), area = cross(ab, ac);
    return dot(area, normal) / fmax(norm(area), THINNEST * fmax(dot(ab, ab), dot(ac, ac)));
}

void facing_add(Facing *facing, Vec3 from, Vec3 to, Vec3 second, Vec3 third) {
    facing->before = fmin(facing->before, alignment(facing->normal, from, second, third));
    facing->after = fmin(facing->after, alignment(facing->normal, to, second, third));
}

bool facing_holds(const Facing *facing) {
    return is_finite(facing->normal) && facing->after >= fmin(ALIGNED, facing->before);
}

// The mean normal of the triangles from a side up to the next curve.
static Vec3 sector_normal(const Skin *skin, Index first) {
    Vec3 sum = {0};
    FOR_FAN(side, skin, first) {
        if (side != first && is_on_curve(skin, side))
            break;
        sum = add(sum, side_area(skin, side));
    }
    return normalized(sum);
}

// For a vertex that moves to a point. Triangles with the vertex `merged` vanish.
static bool sector_holds(const Skin *skin, Index first, Vec3 point, Index merged) {
    const Vec3 from = skin_point(skin, side_from(skin, first));
    Facing facing = {sector_normal(skin, first), 1, 1};
    FOR_FAN(side, skin, first) {
        if (side != first && is_on_curve(skin, side))
            break;
        const Index end = side_to(skin, side), apex = side_apex(skin, side);
        if (end != merged && apex != merged)
            facing_add(&facing, from, point, skin_point(skin, end), skin_point(skin, apex));
    }
    return facing_holds(&facing);
}

static bool fan_holds(const Skin *skin, Index side, Vec3 point, Index merged) {
    if (skin->vertices.items[side_from(skin, side)].standing == ON_PATCH)
        return sector_holds(skin, side, point, merged);
    side = curve_side_after(skin, side);
    return sector_holds(skin, side, point, merged) &&
           sector_holds(skin, curve_side_after(skin, side), point, merged);
}

bool try_move(Skin *skin, Index vertex, Vec3 point) {
    if (!fan_holds(skin, skin->vertices.items[vertex].side, point, NONE))
        return false;
    skin->vertices.items[vertex].point = point;
    return true;
}

// Whether the side's start stands out from its neighbours, like the tip of a finger.
static bool stands_out(const Skin *skin, Index side) {
    const Vec3 along = side_vector(skin, side);
    if (norm(along) < NOISE * skin->vertices.items[side_from(skin, side)].size)
        return false;
    const Vec3 way = normalized(along);
    if (!is_on_curve(skin, side))
        return fabs(dot(way, sector_normal(skin, side))) > STEEPEST_CUT;
    const Vec3 chord = sub(along, side_vector(skin, curve_side_after(skin, side)));
    return norm(cross(way, normalized(chord))) > STEEPEST_CUT;
}

bool try_collapse(Skin *skin, Index side) {
    const Standing standing = skin->vertices.items[side_from(skin, side)].standing;
    const Index kept = side_to(skin, side);
    if (standing != (is_on_curve(skin, side) ? ON_CURVE : ON_PATCH) || stands_out(skin, side) ||
        !fan_holds(skin, side, skin_point(skin, kept), kept) || !skin_can_collapse(skin, side))
        return false;
    skin_collapse(skin, side);
    return true;
}

static bool halves_hold(const Skin *skin, Index side, Vec3 middle) {
    const Vec3 area = side_area(skin, side);
    const Vec3 spoke = sub(skin_point(skin, side_apex(skin, side)), middle);
    return dot(area, cross(spoke, side_vector(skin, previous_side(side)))) > 0 &&
           dot(area, cross(spoke, side_vector(skin, next_side(side)))) > 0;
}

bool try_split(Skin *skin, const Shape *shape, Index side) {
    const Index twin = side_twin(skin, side);
    const Vec3 along = side_vector(skin, side);
    Vec3 middle = add_scaled(skin_point(skin, side_from(skin, side)), 0.5, along);
    if (!shape_project(shape, side_home(skin, side), norm(along) / 2, &middle) ||
        !halves_hold(skin, side, middle) || !halves_hold(skin, twin, middle))
        return false;
    skin_split(skin, side, middle);
    return true;
}

bool flip_keeps_shape(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    const Vec3 old_edge = sub(b, a), new_edge = sub(c, d);
    const Vec3 normal = normalized(cross(old_edge, new_edge));
    const Facing facing = {normal, fmin(alignment(normal, c, a, b), alignment(normal, d, b, a)),
                           fmin(alignment(normal, a, d, c), alignment(normal, b, c, d))};
    return facing_holds(&facing) &&
           fabs(dot(normal, sub(c, a))) <= DEEPEST_FLIP * fmin(norm(old_edge), norm(new_edge));
}

bool try_flip(Skin *skin, Index side) {
    if (!flip_keeps_shape(skin_point(skin, side_from(skin, side)),
                          skin_point(skin, side_to(skin, side)),
                          skin_point(skin, side_apex(skin, side)),
                          skin_point(skin, side_apex(skin, side_twin(skin, side)))) ||
        !skin_can_flip(skin, side))
        return false;
    skin_flip(skin, side);
    return true;
}
