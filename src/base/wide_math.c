#include "base/wide_math.h"

// One step of Jacobi's method: the turn in the plane of axes p and q that zeroes their entry.
// off.at[k] is the entry of the two axes other than k.
ALWAYS_INLINE void turn_plane(WideVec *diagonal, WideVec *off, WideMat *vectors, int p, int q) {
    const int r = 3 - p - q;
    const Wide entry = off->at[r], gap = diagonal->at[q] - diagonal->at[p];
    const Wide root = wide_sqrt(gap * gap + 4 * entry * entry);
    const Wide tangent =
        wide_select(root > 0, 2 * entry / (gap + wide_select(gap < 0, -root, root)), wide(0));
    const Wide c = 1 / wide_sqrt(1 + tangent * tangent), s = tangent * c;

    diagonal->at[p] -= tangent * entry;
    diagonal->at[q] += tangent * entry;
    const Wide rp = off->at[q], rq = off->at[p];
    off->at[r] = wide(0);
    off->at[q] = c * rp - s * rq;
    off->at[p] = s * rp + c * rq;
    const WideVec vp = vectors->row[p], vq = vectors->row[q];
    vectors->row[p] = wide_add_scaled(wide_scale(c, vp), -s, vq);
    vectors->row[q] = wide_add_scaled(wide_scale(c, vq), s, vp);
}

WideVec mat_eigen(WideMat symmetric, WideMat *vectors) {
    // The error squares, at least, with each sweep: four leave the eigenvalues at round-off.
    enum { SWEEPS = 4 };
    const WideVec *row = symmetric.row;
    WideVec diagonal = {{row[0].at[0], row[1].at[1], row[2].at[2]}};
    WideVec off = {{row[1].at[2], row[0].at[2], row[0].at[1]}};
    *vectors = mat_identity();
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        turn_plane(&diagonal, &off, vectors, 0, 1);
        turn_plane(&diagonal, &off, vectors, 0, 2);
        turn_plane(&diagonal, &off, vectors, 1, 2);
    }
    return diagonal;
}

// The eigenvalues are the mean one plus x times a size, for the roots of x³ − 3x = 2r with |r| ≤ 1.
// The root farthest from 0 lies between √3 and 2, apart from the others, and Newton's method finds
// it. If it is negative the largest follows from it, but loses digits where the other two meet.
Wide mat_largest_eigenvalue(WideMat symmetric) {
    const Wide mean = mat_trace(symmetric) / 3;
    WideMat deviator = mat_add_diagonal(symmetric, -mean);
    const Wide size = wide_sqrt(mat_dot(deviator, deviator) / 6);
    deviator = mat_scale(wide_select(size > 1e-150, 1 / size, wide(0)), deviator);
    const Wide r = mat_determinant(deviator) / 2;
    Wide x = 1.7320508075688772 + 0.2679491924311228 * wide_abs(r);
    for (int round = 0; round < 3; round++)
        x = 2 * (x * x * x + wide_abs(r)) / (3 * (x * x - 1));
    const Wide gap = 3 - 0.75 * x * x;
    const WideMask is_sharp = (r >= 0) | (gap > 1e-5);
    const Wide largest = mean + size * wide_select(r >= 0, x, x / 2 + wide_sqrt(wide_abs(gap)));
    if (wide_all(is_sharp))
        return largest;
    WideMat axes;
    const WideVec all = mat_eigen(symmetric, &axes);
    return wide_select(is_sharp, largest, wide_max(all.at[0], wide_max(all.at[1], all.at[2])));
}

WideMat mat_positive_part(WideMat symmetric) {
    WideMat axes, part = {0};
    const WideVec values = mat_eigen(symmetric, &axes);
    for (int i = 0; i < 3; i++)
        part = mat_add_outer(part, wide_scale(wide_max(values.at[i], wide(0)), axes.row[i]),
                             axes.row[i]);
    return part;
}
