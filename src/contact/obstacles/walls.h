// The obstacles' signed distances, at a time.
#pragma once

#include "contact/obstacles/obstacle.h"

static inline Clearance wall_clearance(const Obstacle *obstacle, int wall, const Stance *stance,
                                       Vec3 position) {
    const Clearance still = obstacle_clearance(obstacle, wall, stance_origin(stance, position));
    return (Clearance){still.distance, add(still.normal, apply(stance->turn, still.normal))};
}

// For a point that goes from `start` to `end` while the obstacle changes its stance: the clearance
// at the end. But if the way leads well into a distance grid's solid, that of the plane by which
// the point entered.
Clearance wall_swept_clearance(const Obstacle *obstacle, int wall, const Stance *from,
                               const Stance *to, Vec3 start, Vec3 end);

// Whether the barrier meets an obstacle by its walls rather than by its simplices.
static inline bool is_walled(const Obstacle *obstacle) {
    return obstacle->point_count == 0;
}
