#include "meshing/features.h"

// The curve of a side until it has a number. Only a sharp edge may be noise.
enum { SHARP = -2, CERTAIN = -3 };

static const double SHORTEST_CREASE = 3;      // in sizes
static const double ROUGH = 0.2;              // of a crease's own bend
static const double SHARPEST_TURN = M_PI / 3; // of a curve, whatever the crease angle
static const double FACET_CONTRAST = 4;       // in width
static const double SLIGHT_BEND = 15 * M_PI / 180, NO_BEND = 0.1 * M_PI / 180;

static double angle_between(Vec3 a, Vec3 b) {
    return atan2(norm(cross(a, b)), dot(a, b));
}

double side_bend(const Skin *skin, Index side) {
    return angle_between(side_area(skin, side), side_area(skin, side_twin(skin, side)));
}

Index curve_side_after(const Skin *skin, Index side) {
    do
        side = side_after(skin, side);
    while (!is_on_curve(skin, side));
    return side;
}

static void set_curve(Skin *skin, Index side, Index curve) {
    skin->sides.items[side].curve = skin->sides.items[side_twin(skin, side)].curve = curve;
}

static bool parts_groups(const Skin *skin, Index side) {
    return skin->sides.items[side].patch != skin->sides.items[side_twin(skin, side)].patch;
}

static bool parts_planes(const Skin *skin, Index side) {
    return is_on_curve(skin, side) || side_bend(skin, side) > NO_BEND;
}

// Triangles in one plane.
typedef struct {
    Index sides;
    double twice_area, perimeter;
} Face;

static double width_of(Face face) {
    return face.twice_area / face.perimeter;
}

// Facets of a curved surface are about as wide as their neighbours, and bend little. Any other
// plane face that is wider than the tets keeps its border: a roof's ridge, or the start of a
// fillet.
static void mark_borders_of_faces(Scope *scope, Skin *skin, double size) {
    Index *face_of = NEW(scope, Index, skin->sides.count / 3);
    Face *faces = NEW(scope, Face, skin_find_regions(scope, skin, parts_planes, face_of));
    for (Index s = 0; s < skin->sides.count; s++) {
        Face *face = &faces[face_of[s / 3]];
        face->sides++;
        face->twice_area += norm(side_area(skin, s)) / 3;
        if (face_of[s / 3] != face_of[side_twin(skin, s) / 3])
            face->perimeter += norm(side_vector(skin, s));
    }
    for (Index s = 0; s < skin->sides.count; s++) {
        const Face own = faces[face_of[s / 3]], other = faces[face_of[side_twin(skin, s) / 3]];
        if (own.sides > 3 && width_of(own) > size &&
            (width_of(own) > FACET_CONTRAST * width_of(other) ||
             (other.sides > 3 && side_bend(skin, s) > SLIGHT_BEND)))
            set_curve(skin, s, CERTAIN);
    }
}

static int count_curves(const Skin *skin, Index vertex) {
    int count = 0;
    FOR_FAN(side, skin, skin->vertices.items[vertex].side) {
        count += is_on_curve(skin, side);
    }
    return count;
}

// The side that goes on from this one, or NONE at a fork or an end.
static Index follow(const Skin *skin, Index side) {
    const Index back = side_twin(skin, side), on = curve_side_after(skin, back);
    return on != back && curve_side_after(skin, on) == back ? on : NONE;
}

typedef LIST(Index) Chain; // the sides of a curve, from a fork or an end to the next

// The mean bend of the edges at its vertices that are on no curve.
static double roughness(const Skin *skin, Chain chain) {
    double sum = 0;
    int count = 0;
    for (Index k = 0; k <= chain.count; k++) {
        FOR_FAN(spoke, skin,
                k < chain.count ? chain.items[k] : side_twin(skin, chain.items[k - 1])) {
            count += !is_on_curve(skin, spoke);
            sum += is_on_curve(skin, spoke) ? 0 : side_bend(skin, spoke);
        }
    }
    return count > 0 ? sum / count : 0;
}

// A true crease is long, stands out from its surroundings, and ends at others. A scan's sharp edges
// fail at least two of these.
static bool is_noise(const Skin *skin, Chain chain, double shortest) {
    double length = 0, bend = 0;
    for (const Index *side = chain.items; side < chain.items + chain.count; side++) {
        if (skin->sides.items[*side].curve == CERTAIN)
            return false;
        length += norm(side_vector(skin, *side));
        bend += norm(side_vector(skin, *side)) * side_bend(skin, *side);
    }
    const bool is_loose = curve_side_after(skin, chain.items[0]) == chain.items[0];
    return (length < shortest) + (roughness(skin, chain) > ROUGH * bend / length) + is_loose >= 2;
}

// Chains are followed from each of their ends. What is then left unseen is closed loops.
static bool prune_noise(Skin *skin, double shortest) {
    Scope *scope = scope_open(skin->scope);
    Chain chain = {0};
    bool *is_seen = NEW(scope, bool, skin->sides.count), pruned = false;
    for (int of_loops = 0; of_loops < 2; of_loops++)
        for (Index s = 0; s < skin->sides.count; s++) {
            if (!is_on_curve(skin, s) || is_seen[s] ||
                (!of_loops && follow(skin, side_twin(skin, s)) != NONE))
                continue;
            chain.count = 0;
            for (Index side = s; side != NONE && !is_seen[side]; side = follow(skin, side)) {
                is_seen[side] = true;
                *APPEND(scope, chain) = side;
            }
            if (!is_noise(skin, chain, shortest))
                continue;
            for (Index k = 0; k < chain.count; k++)
                set_curve(skin, chain.items[k], NONE);
            pruned = true;
        }
    scope_close(scope);
    return pruned;
}

// What the angles at a vertex lack of a full turn: its share of the Gaussian curvature.
static double angle_defect(const Skin *skin, Index vertex) {
    double defect = 2 * M_PI;
    FOR_FAN(side, skin, skin->vertices.items[vertex].side) {
        defect -= angle_between(side_vector(skin, side), side_vector(skin, side_after(skin, side)));
    }
    return defect;
}

// The sides of a cone have no such curvature, as those of a scan's bump do.
static bool is_apex(const Skin *skin, Index vertex, double sharp) {
    const double defect = angle_defect(skin, vertex);
    if (defect <= sharp)
        return false;
    double nearby = 0;
    FOR_FAN(side, skin, skin->vertices.items[vertex].side) {
        if (count_curves(skin, side_to(skin, side)) == 0)
            nearby += fabs(angle_defect(skin, side_to(skin, side)));
    }
    return nearby < defect / 2;
}

static Standing find_standing(const Skin *skin, Index vertex, double sharp) {
    const int curves = count_curves(skin, vertex);
    if (curves != 2)
        return curves > 0 || is_apex(skin, vertex, sharp) ? AT_CORNER : ON_PATCH;
    const Index one = curve_side_after(skin, skin->vertices.items[vertex].side);
    const double angle =
        angle_between(side_vector(skin, one), side_vector(skin, curve_side_after(skin, one)));
    return M_PI - angle > fmin(sharp, SHARPEST_TURN) ? AT_CORNER : ON_CURVE;
}

static void number_curves(Skin *skin) {
    for (Index s = 0, count = 0; s < skin->sides.count; s++) {
        if (skin->sides.items[s].curve >= NONE)
            continue;
        count++;
        for (int way = 0; way < 2; way++) {
            Index side = way ? side_twin(skin, s) : s;
            do {
                set_curve(skin, side, count);
                const bool ends = skin->vertices.items[side_to(skin, side)].standing == AT_CORNER;
                side = ends ? NONE : follow(skin, side);
            } while (side != NONE && skin->sides.items[side].curve < NONE);
        }
    }
}

void find_features(Shape *shape, double sharp, double size) {
    Skin *skin = &shape->skin;
    Scope *scratch = scope_open(skin->scope);
    for (Index s = 0; s < skin->sides.count; s++)
        if (parts_groups(skin, s) || side_bend(skin, s) > sharp)
            set_curve(skin, s, parts_groups(skin, s) ? CERTAIN : SHARP);
    if (sharp < M_PI / 2)
        mark_borders_of_faces(scratch, skin, size);
    while (prune_noise(skin, fmax(SHORTEST_CREASE * size, 2 * typical_thickness(shape))))
        continue;
    for (Index v = 0; v < skin->vertices.count; v++)
        skin->vertices.items[v].standing = find_standing(skin, v, sharp);
    number_curves(skin);
    Index *patch = NEW(scratch, Index, skin->sides.count / 3);
    shape->patch_count = skin_find_regions(scratch, skin, is_on_curve, patch);
    for (Index s = 0; s < skin->sides.count; s++)
        skin->sides.items[s].patch = patch[s / 3];
    scope_close(scratch);
}
