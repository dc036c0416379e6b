// Ear clipping in the polygon's mean plane, the best ear first. An ear is judged by its shape and
// by the room between its cut and the other corners, so that it leaves no sliver for later.
#include "geometry/polygon.h"

// Relative to the polygon's size: a length that is round-off, and a depth that is no longer plane.
static const double ROUND_OFF = 1e-12, WARPED = 1e-2;
// A quadrangle is cut from its first corner, as other programs cut it, unless that makes triangles
// this much worse than the other cut does.
static const double MUCH_WORSE = 0.25;

typedef struct {
    Vec3 point; // in the mean plane, or in space once the ring is `folded`
    int previous, next;
    double score; // positive for an ear
    bool has_new_neighbour;
} Corner;

typedef struct {
    int count, first;
    bool folded; // it overlaps itself in the plane, so ears are judged in space, by shape alone
    Corner at[LIMIT_POLYGON_CORNERS];
} Ring;

// Twice the signed area in the plane.
static double turn(Vec3 a, Vec3 b, Vec3 c) {
    return cross(sub(b, a), sub(c, a)).z;
}

static double distance_squared(Vec3 a, Vec3 b) {
    return dot(sub(a, b), sub(a, b));
}

static bool coincide(Vec3 a, Vec3 b) {
    return distance_squared(a, b) <= ROUND_OFF * ROUND_OFF;
}

// Height over longest side, given twice the area.
static double shape(Vec3 a, Vec3 b, Vec3 c, double twice_area) {
    const double longest_squared =
        fmax(distance_squared(a, b), fmax(distance_squared(b, c), distance_squared(c, a)));
    return longest_squared > 0 ? twice_area / longest_squared : 0;
}

// Newell's normal, or that of the largest triangle where opposite lobes cancel.
static Vec3 mean_normal(const Vec3 *corners, int count) {
    Vec3 sum = {0}, largest = {0};
    for (int i = 2; i < count; i++) {
        const Vec3 normal = cross(sub(corners[i - 1], corners[0]), sub(corners[i], corners[0]));
        sum = add(sum, normal);
        if (dot(normal, normal) > dot(largest, largest))
            largest = normal;
    }
    return norm(sum) > ROUND_OFF * norm(largest) ? sum : largest;
}

// Moves the corners to a frame whose z is the mean normal and whose unit is the polygon's size.
// False if they are all in a row.
static bool start_ring(Ring *ring, const Vec3 *corners, int count) {
    Vec3 reach = {0};
    for (int i = 1; i < count; i++)
        if (distance_squared(corners[i], corners[0]) > dot(reach, reach))
            reach = sub(corners[i], corners[0]);
    const Vec3 normal = mean_normal(corners, count);
    if (norm(normal) <= ROUND_OFF * dot(reach, reach))
        return false;

    const Vec3 z = normalized(normal);
    const Vec3 y = normalized(cross(z, unit_axis(fabs(z.x) < 0.5 ? 0 : 1)));
    const Mat3 frame = {{cross(y, z), y, z}};
    ring->count = count;
    ring->first = 0;
    ring->folded = false;
    for (int i = 0; i < count; i++)
        ring->at[i] = (Corner){apply(frame, scale(1 / norm(reach), sub(corners[i], corners[0]))),
                               (i + count - 1) % count, (i + 1) % count, 0};
    return true;
}

static bool straddles(Vec3 a, Vec3 b, Vec3 p, Vec3 q) {
    const double first = turn(a, b, p), second = turn(a, b, q);
    return first * second < 0 && fabs(first) > ROUND_OFF && fabs(second) > ROUND_OFF;
}

static bool overlaps_itself(const Ring *ring) {
    for (int i = 0; i < ring->count; i++)
        for (int j = i + 2; j < ring->count; j++) {
            const Vec3 a = ring->at[i].point, b = ring->at[ring->at[i].next].point;
            const Vec3 p = ring->at[j].point, q = ring->at[ring->at[j].next].point;
            const bool same_edge = coincide(a, p) && coincide(b, q) && !coincide(a, b);
            if (same_edge || (straddles(a, b, p, q) && straddles(p, q, a, b)))
                return true;
        }
    return false;
}

static bool is_warped(const Ring *ring) {
    for (int i = 0; i < ring->count; i++)
        if (fabs(ring->at[i].point.z) > WARPED)
            return true;
    return false;
}

// How far p is from the cut a–c, over the cut's length, squared; 0 if p is in the ear a, b, c.
static double room_squared(Vec3 a, Vec3 b, Vec3 c, Vec3 p) {
    if (coincide(p, a) || coincide(p, b) || coincide(p, c))
        return INFINITY;
    if (turn(c, a, p) >= 0 && turn(a, b, p) >= -ROUND_OFF && turn(b, c, p) >= -ROUND_OFF)
        return 0;
    const Vec3 cut = sub(c, a);
    const double along = dot(sub(p, a), cut) / dot(cut, cut);
    const Vec3 nearest = along < 0 ? a : along > 1 ? c : add_scaled(a, along, cut);
    return distance_squared(p, nearest) / dot(cut, cut);
}

static void score_ear(Ring *ring, int tip) {
    Corner *corner = &ring->at[tip];
    const Vec3 a = ring->at[corner->previous].point, b = corner->point;
    const Vec3 c = ring->at[corner->next].point;
    corner->has_new_neighbour = false;
    if (ring->folded) {
        corner->score = shape(a, b, c, norm(cross(sub(b, a), sub(c, a))));
        return;
    }
    corner->score = shape(a, b, c, turn(a, b, c));
    for (int i = ring->at[corner->next].next; i != corner->previous && corner->score > 0;
         i = ring->at[i].next) {
        const double room = room_squared(a, b, c, ring->at[i].point);
        if (room < corner->score * corner->score)
            corner->score = sqrt(room);
    }
}

static void score_all_ears(Ring *ring) {
    for (int k = 0, i = ring->first; k < ring->count; k++, i = ring->at[i].next)
        score_ear(ring, i);
}

static void score_changed_ears(Ring *ring) {
    for (int k = 0, i = ring->first; k < ring->count; k++, i = ring->at[i].next)
        if (ring->at[i].has_new_neighbour)
            score_ear(ring, i);
}

static int best_ear(const Ring *ring) {
    int best = ring->first;
    for (int i = ring->at[best].next; i != ring->first; i = ring->at[i].next)
        if (ring->at[i].score > ring->at[best].score + ROUND_OFF)
            best = i;
    return best;
}

static void remove_corner(Ring *ring, int corner) {
    const int previous = ring->at[corner].previous, next = ring->at[corner].next;
    ring->at[previous].next = next;
    ring->at[next].previous = previous;
    ring->at[previous].has_new_neighbour = ring->at[next].has_new_neighbour = true;
    if (ring->first == corner)
        ring->first = next;
    ring->count--;
}

// Removes repeated corners and the tips of spikes without width.
static void remove_empty_corners(Ring *ring) {
    for (int i = ring->first, sound = 0; sound < ring->count && ring->count >= 3;) {
        const Corner *corner = &ring->at[i];
        const Vec3 before = ring->at[corner->previous].point, after = ring->at[corner->next].point;
        if (coincide(before, corner->point) || coincide(before, after)) {
            remove_corner(ring, i);
            sound = 0;
            i = corner->previous;
        } else {
            sound++;
            i = corner->next;
        }
    }
}

static int choose_ear(Ring *ring) {
    // Only the neighbours of a clipped ear are scored anew, so others may be better than they say.
    if (ring->at[best_ear(ring)].score <= ROUND_OFF)
        score_all_ears(ring);
    const int best = best_ear(ring), second = ring->at[ring->first].next;
    if (ring->count <= 4 && ring->at[second].score > MUCH_WORSE * ring->at[best].score)
        return second;
    return best;
}

static int clip_ears(Ring *ring, int (*triangles)[3]) {
    int count = 0;
    remove_empty_corners(ring);
    score_all_ears(ring);
    while (ring->count >= 3) {
        const int tip = choose_ear(ring);
        const Corner *ear = &ring->at[tip];
        if (ear->score <= ROUND_OFF)
            return 0;
        triangles[count][0] = ear->previous;
        triangles[count][1] = tip;
        triangles[count++][2] = ear->next;
        remove_corner(ring, tip);
        remove_empty_corners(ring);
        score_changed_ears(ring);
    }
    return count;
}

static int fan(int count, int (*triangles)[3]) {
    for (int i = 0; i < count - 2; i++) {
        triangles[i][0] = 0;
        triangles[i][1] = i + 1;
        triangles[i][2] = i + 2;
    }
    return count - 2;
}

int triangulate_polygon(const Vec3 *corners, int count, int (*triangles)[3]) {
    Ring ring;
    if (count == 3 || !start_ring(&ring, corners, count))
        return fan(count, triangles);
    const bool warped = is_warped(&ring);
    for (int i = 0; i < count; i++)
        ring.at[i].point.z = 0;
    const int found = overlaps_itself(&ring) ? 0 : clip_ears(&ring, triangles);
    if (found > 0 || !warped)
        return found;

    start_ring(&ring, corners, count);
    ring.folded = true;
    return clip_ears(&ring, triangles);
}
