#include "geometry/separation.h"

ALWAYS_INLINE Wide clamped(Wide share) {
    return wide_select(share > 0, wide_min(share, wide(1)), wide(0)); // and 0 for NaN
}

// From the closest point of a segment to a point, with both from the segment's start.
ALWAYS_INLINE WideVec off_segment(WideVec arm, WideVec along) {
    return wide_add_scaled(arm, -clamped(wide_dot(arm, along) / wide_dot(along, along)), along);
}

ALWAYS_INLINE WideVec shorter(WideVec a, WideVec b) {
    return wide_choose(wide_dot(a, a) < wide_dot(b, b), a, b);
}

// Each offset is from some point of the second simplex to one of the first.
ALWAYS_INLINE WideVec off_triangle(const WideVec *corners) {
    const WideVec arm = wide_sub(corners[0], corners[1]), a = wide_sub(corners[2], corners[1]),
                  b = wide_sub(corners[3], corners[1]);
    const WideVec to_sides = shorter(shorter(off_segment(arm, a), off_segment(arm, b)),
                                     off_segment(wide_sub(arm, a), wide_sub(b, a)));
    const Wide aa = wide_dot(a, a), ab = wide_dot(a, b), bb = wide_dot(b, b);
    const Wide along_a = wide_dot(arm, a), along_b = wide_dot(arm, b);
    const Wide inverse = 1 / (aa * bb - ab * ab);
    const Wide v = (bb * along_a - ab * along_b) * inverse,
               w = (aa * along_b - ab * along_a) * inverse;
    return wide_choose((v >= 0) & (w >= 0) & (v + w <= 1),
                       wide_add_scaled(wide_add_scaled(arm, -v, a), -w, b), to_sides);
}

// From where the lines are closest, to the second segment, and back to the first.
ALWAYS_INLINE WideVec between_segments(const WideVec *corners) {
    const WideVec arm = wide_sub(corners[0], corners[2]), a = wide_sub(corners[1], corners[0]),
                  b = wide_sub(corners[3], corners[2]);
    const Wide aa = wide_dot(a, a), ab = wide_dot(a, b), bb = wide_dot(b, b);
    const Wide along_a = wide_dot(arm, a), along_b = wide_dot(arm, b);
    const Wide s = clamped((ab * along_b - bb * along_a) / (aa * bb - ab * ab));
    const Wide t = clamped((along_b + s * ab) / bb);
    return wide_add_scaled(wide_add_scaled(arm, -t, b), clamped((t * ab - along_a) / aa), a);
}

ALWAYS_INLINE Wide room_along(int split, const WideVec *corners, WideVec direction) {
    Wide heights[4];
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++)
        heights[k] = wide_dot(direction, wide_sub(corners[k], corners[0]));
    const Wide far = wide_max(heights[2], heights[3]);
    const Wide room = split == 1 ? -wide_max(heights[1], far) : wide_min(heights[1], wide(0)) - far;
    return room + 0 * (heights[1] + heights[2] + heights[3]); // which keeps a NaN
}

Separation separation_of(int split, const WideVec *start, const WideVec *end) {
    const WideVec offset = split == 1 ? off_triangle(end) : between_segments(end);
    const Wide length = wide_norm(offset), per_length = 1 / length;
    return (Separation){length, per_length * room_along(split, end, offset),
                        per_length * room_along(split, start, offset)};
}
