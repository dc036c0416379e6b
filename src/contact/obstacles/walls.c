#include "contact/obstacles/walls.h"

// For a way that has led well inside, having `left` of it to go from `entry`: the first of three
// planes that its end is behind. In a hollow corner the entry's may be that of the other side.
static Clearance behind_entry(Clearance entry, Clearance last, Vec3 left, double least) {
    if (last.distance < 0 && dot(last.normal, entry.normal) > 0 && dot(last.normal, left) < 0)
        return last;
    entry.distance += dot(entry.normal, left);
    return entry.distance < -least ? entry : (Clearance){-norm(left), scale(-1, normalized(left))};
}

// The way is straight as the obstacle sees it. It is sampled by strides that cannot reach the
// surface, or of a quarter cell, and is well inside at that depth. So a point may slide over a
// bump, but not pass through anything that is a cell thick.
Clearance wall_swept_clearance(const Obstacle *obstacle, int wall, const Stance *from,
                               const Stance *to, Vec3 start, Vec3 end) {
    const double least = obstacle->cell_size / 4;
    if (least == 0)
        return wall_clearance(obstacle, wall, to, end);
    const Vec3 first = stance_origin(from, start), way = sub(stance_origin(to, end), first);
    const double length = norm(way);
    Clearance entry = {0};
    double entered = 0;
    for (double gone = 0; length > least && gone < length + least;) {
        const double share = fmin(gone / length, 1);
        const Clearance here = obstacle_clearance(obstacle, wall, add_scaled(first, share, way));
        if (here.distance > 0 || gone == 0) {
            entry = here;
            entered = share;
        } else if (here.distance < -least) {
            const Clearance behind =
                behind_entry(entry, obstacle_clearance(obstacle, wall, add(first, way)),
                             scale(1 - entered, way), least);
            return (Clearance){behind.distance, add(behind.normal, apply(to->turn, behind.normal))};
        }
        gone += fmax(here.distance / obstacle->slope, fmax(least, 1e-6 * length));
    }
    return wall_clearance(obstacle, wall, to, end);
}
