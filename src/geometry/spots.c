#include "geometry/spots.h"

#include "base/noise.h"
#include "geometry/triangles.h"

typedef struct {
    int64_t at[3];
} Spot;

// Places are rounded, since sin(2π) is not quite 0; and from an odd offset, so that no round
// coordinate lies between two of them.
static Spot spot_of(Vec3 point, Vec3 origin, double grain) {
    Spot spot = {0};
    for (int axis = 0; axis < 3 && grain > 0; axis++)
        spot.at[axis] = (int64_t)((point.at[axis] - origin.at[axis]) / grain + M_1_PI);
    return spot;
}

Index *first_in_same_spot(Scope *scope, const Vec3 *points, Index count, const bool *chosen,
                          double share, double shift) {
    const Bounds bounds = bounds_of_points(points, count);
    const double grain = share * bounds_diagonal(bounds);
    const Vec3 origin = add_scaled(bounds.min, -shift * grain, vec3(1, 1, 1));
    const size_t size = 2 * (size_t)count;
    Index *first = NEW(scope, Index, count);
    Scope *scratch = scope_open(scope);
    Index *table = NEW(scratch, Index, size); // of points, counted from 1
    for (Index v = 0; v < count; v++) {
        first[v] = v;
        if (!chosen[v])
            continue;
        const Spot own = spot_of(points[v], origin, grain);
        size_t slot = hash_bytes(0, &own, sizeof own) % size;
        for (; table[slot]; slot = (slot + 1) % size) {
            const Spot other = spot_of(points[table[slot] - 1], origin, grain);
            if (memcmp(&own, &other, sizeof own) == 0)
                break;
        }
        table[slot] = table[slot] ? table[slot] : v + 1;
        first[v] = table[slot] - 1;
    }
    scope_close(scratch);
    return first;
}
